// Every page works without this.
let leaving = false;
addEventListener("pageshow", () => { leaving = false; });
addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, select, textarea");
  if (leaving || typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = CSS.escape(event.key.toLowerCase());
  const control = document.querySelector(`[aria-keyshortcuts="${key}"]`);
  if (!control) return;
  event.preventDefault();
  leaving = true; // a second key must not overwrite the answer
  control.click();
});

async function fetchPage(address) {
  const response = await fetch(address);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// One request searches only so far. Carry on until there is a page of results.
(async () => {
  const found = document.getElementById("found");
  let link;
  while (found?.children.length < 25 && (link = document.querySelector("[data-keep-looking]"))) {
    const page = await fetchPage(link.href);
    if (!page.getElementById("found")) return;
    found.append(...page.getElementById("found").children);
    document.getElementById("onward").replaceChildren(...page.getElementById("onward").children);
  }
})();

// Follow work in progress.
(async () => {
  let part;
  while ((part = document.getElementById("working"))) {
    await new Promise((resolve) => setTimeout(resolve, 700));
    const fresh = (await fetchPage(location.href)).getElementById("working");
    if (!fresh) return location.reload();
    if (fresh.innerHTML !== part.innerHTML) part.replaceChildren(...fresh.children);
  }
})();
