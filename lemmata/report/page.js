"use strict";
const buttons = document.querySelectorAll("nav button");
const search = document.querySelector("nav input");
const SHOWN = ".result:not([hidden]), .later:not([hidden])";
let verdict = "";

function applyFilter(root) {
  const query = search.value.trim().toLowerCase();
  for (const item of root.querySelectorAll(".result, .later")) {
    const verdicts = item.dataset.verdict ?? item.dataset.verdicts;
    item.hidden = !verdicts.includes(verdict) || !item.dataset.names.toLowerCase().includes(query);
  }
  for (const chain of root.querySelectorAll(".chain")) chain.hidden = !chain.querySelector(SHOWN);
  for (const section of document.querySelectorAll("section")) {
    section.hidden = Boolean(verdict || query) && !section.querySelector(SHOWN);
  }
  document.getElementById("nothing").hidden = Boolean(document.querySelector(SHOWN));
}

function unfold(page) {
  observer.unobserve(page);
  page.innerHTML = page.firstElementChild.textContent;
  page.removeAttribute("class");
  page.removeAttribute("style");
  applyFilter(page);
}

const observer = new IntersectionObserver(
  (entries) => entries.filter((e) => e.isIntersecting).forEach((e) => unfold(e.target)),
  { rootMargin: "1500px" },
);
document.querySelectorAll(".later").forEach((page) => observer.observe(page));
addEventListener("beforeprint", () => document.querySelectorAll(".later").forEach(unfold));

for (const button of buttons) {
  button.addEventListener("click", () => {
    verdict = button.value === verdict ? "" : button.value;
    for (const other of buttons) other.setAttribute("aria-pressed", other.value === verdict);
    applyFilter(document);
  });
}
search.addEventListener("input", () => applyFilter(document));
