// The assistant needs none of this: it follows a page's own navigation by itself.
function show() {
  const name = new URLSearchParams(location.search).get("page") === "pruning" ? "pruning" : "planting";
  for (const article of document.querySelectorAll("article")) article.hidden = article.id !== name;
  document.title = document.querySelector(`#${name} h1`).textContent;
}

for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.pushState(null, "", link.href);
    show();
  });
}
addEventListener("popstate", show);
show();

// A page can also open the assistant itself, and tell it more.
document.querySelector("#ask").addEventListener("click", () => {
  SeedAgents.setContext({ lines: ["The reader's garden has clay soil."] });
  SeedAgents.open();
});
