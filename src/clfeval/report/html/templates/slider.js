"use strict";
// The library computed every figure; this picks among them, and prices the counts.
(() => {
  const choices = JSON.parse(document.getElementById("stops").textContent);
  const panel = document.getElementById("slider");
  const one = (selector) => panel.querySelector(selector);
  const all = (selector) => [...panel.querySelectorAll(selector)];
  const menu = one("select");
  const range = one("[type=range]");
  const chosen = () => choices[menu.selectedIndex];

  const costAt = (stop) =>
    all("[data-cost]").reduce(
      (sum, input) => sum + Number(input.value) * chosen().counts[input.dataset.cost][stop],
      0,
    );

  function show() {
    const choice = chosen();
    const stop = range.valueAsNumber;
    for (const each of all("[data-show]")) each.textContent = choice.text[each.dataset.show][stop];
    for (const each of all("[data-class]")) each.textContent = choice.classes[each.dataset.class];
    one("[data-name]").textContent = choice.name;
    one("[data-origin]").style.visibility = stop === choice.start ? "" : "hidden";
    one("[data-origin]").textContent = choice.origin;
    one("[data-total]").textContent = costAt(stop).toLocaleString("en", {
      maximumFractionDigits: 2,
      maximumSignificantDigits: 4,
      roundingPriority: "morePrecision",
    });
    range.setAttribute("aria-valuetext", choice.text.threshold[stop]);
  }

  function go(stop) {
    range.max = chosen().text.threshold.length - 1;
    range.value = stop;
    show();
  }

  function cheapest() {
    const costs = chosen().text.threshold.map((_, stop) => costAt(stop));
    return costs.indexOf(Math.min(...costs));
  }

  menu.addEventListener("change", () => go(chosen().start));
  for (const input of all("input")) input.addEventListener("input", show);
  one("[data-go=start]").addEventListener("click", () => go(chosen().start));
  one("[data-go=cheapest]").addEventListener("click", () => go(cheapest()));
  for (const each of all(".controls")) each.hidden = false;
  go(chosen().start);
})();
