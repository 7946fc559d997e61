// Uses the report as a person would, and leaves what it saw in a comment.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const cards = () => all("#findings li").length;
  const view = () => ({
    cards: cards(),
    blocks: all("svg .block").length,
    edges: all("svg .edge").length,
    backEdges: all("svg .edge.back").length,
    subject: all("svg .subject text")[0].textContent,
  });
  const set = (id, value) => {
    document.getElementById(id).value = value;
    document.getElementById(id).dispatchEvent(new Event("input", { bubbles: true }));
    return cards();
  };

  const seen = { atFirst: view() };
  all("#classes [value=refuted]")[0].click();
  seen.withoutRefuted = cards();
  seen.byText = set("text", "%OLD");
  set("text", "");
  seen.byFunction = set("function", all("#function option").pop().value);
  seen.byGroup = set("group", "load past fence");
  all("#findings li")[0].click();
  seen.afterClick = view();
  all("svg .subject")[0].dispatchEvent(new Event("click"));
  seen.clobberOfClicked = all("svg .named text").map((text) => text.textContent).join();
  seen.injected = all("img, main b:not(.key b)").length;
  document.body.append(document.createComment(`seen${JSON.stringify(seen)}`));
}
