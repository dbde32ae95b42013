"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const buttons = all("nav button");
const search = document.querySelector("nav input");
let rows = null; // [id, verdict, words] of each result, parsed when first needed
let shown = null; // whether each result passes the filters; null if there is no filter

const index = () => (rows ??= JSON.parse(document.getElementById("index").textContent));
const address = () => new URLSearchParams(location.hash.slice(1));

function hideTheRest(root) {
  const anyIn = (from, to) => !shown || shown.slice(from, to).includes(true);
  for (const item of all("[data-from]", root)) item.hidden = !anyIn(item.dataset.from, item.dataset.to);
  for (const item of all(".result", root)) item.hidden = Boolean(shown) && !shown[item.dataset.k];
  for (const chain of all(".chain", root)) chain.hidden = !chain.querySelector(".result:not([hidden])");
}

function applyFilters() {
  const verdict = address().get("verdict") ?? "";
  const query = address().get("q") ?? "";
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const isFiltered = Boolean(verdict) || words.length > 0;
  if (search.value !== query) search.value = query;
  for (const button of buttons) button.setAttribute("aria-pressed", button.value === verdict);
  if (!isFiltered && !shown) return;
  const found = index().map(([, , text]) => words.every((word) => text.includes(word)));
  const passing = (wanted) => index().map(([, own], k) => found[k] && (!wanted || own === wanted));
  const count = (flags) => flags.filter(Boolean).length.toLocaleString("en");
  for (const button of buttons) button.lastChild.textContent = count(passing(button.value));
  shown = isFiltered ? passing(verdict) : null;
  const matches = document.getElementById("matches");
  matches.textContent = `Showing ${count(shown ?? [])} of ${index().length.toLocaleString("en")} results`;
  matches.hidden = !isFiltered;
  document.getElementById("overview").hidden = isFiltered;
  document.body.classList.toggle("filtered", isFiltered);
  hideTheRest(document);
}

function goToResult() {
  for (const item of all(".target")) item.classList.remove("target");
  const id = address().get("result");
  const k = id === null ? -1 : index().findIndex(([own]) => own === id);
  if (k < 0) return;
  // The neighbours are unfolded too, or they would push the result away as they grow.
  all(".later").filter(({ dataset }) => dataset.from < k + 50 && dataset.to > k - 50).forEach(unfold);
  const item = document.querySelector(`.result[data-k="${k}"]`);
  item.classList.add("target");
  item.scrollIntoView({ block: "center" });
}

function setFilter(name, value) {
  const next = address();
  for (const key of ["result", "part", name]) next.delete(key);
  if (value) next.set(name, value);
  history.replaceState(null, "", `#${next}`);
  applyFilters();
}

function unfold(page) {
  observer.unobserve(page);
  page.innerHTML = page.firstElementChild.textContent;
  page.removeAttribute("class");
  page.removeAttribute("style");
  hideTheRest(page);
}

function copy(button) {
  const code = button.parentElement.querySelector("code");
  getSelection().selectAllChildren(code);
  // Unlike the clipboard API, this works on a page that is served without TLS.
  if (document.execCommand("copy")) button.textContent = "Copied";
}

function followAddress() {
  // On a reload the browser would go back to where the page was scrolled, away from the result.
  history.scrollRestoration = address().has("result") ? "manual" : "auto";
  applyFilters();
  goToResult();
  if (address().has("part")) document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

const observer = new IntersectionObserver(
  (entries) => entries.filter((e) => e.isIntersecting && e.target.className).forEach((e) => unfold(e.target)),
  { rootMargin: "1500px" },
);
all(".later").forEach((page) => observer.observe(page));
addEventListener("beforeprint", () => all(".later").forEach(unfold));
addEventListener("hashchange", followAddress);
addEventListener("click", ({ target }) => target.matches(".copy") && copy(target));
search.addEventListener("input", () => setFilter("q", search.value));
for (const button of buttons) {
  const toggled = () => (address().get("verdict") === button.value ? "" : button.value);
  button.addEventListener("click", () => setFilter("verdict", toggled()));
}
followAddress();
