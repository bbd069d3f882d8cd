// The HTML report's script.
"use strict";

function startFilter(form) {
  const PAGE = 15;
  const [words, severity, check, matches, more] = ["words", "severity", "check", "matches", "more"].map((id) =>
    document.getElementById(id),
  );
  const fold = (text) => text.normalize("NFKC").toLowerCase();
  const findings = [...document.querySelectorAll(".finding")].map((node) => [node, fold(node.dataset.words)]);
  let showAll = false;

  function apply() {
    const wanted = fold(words.value).split(/\s+/);
    let count = 0;
    for (const [node, text] of findings) {
      const fits =
        (!severity.value || node.dataset.severity === severity.value) &&
        (!check.value || node.dataset.check === check.value) &&
        wanted.every((word) => text.includes(word));
      count += fits;
      const later = fits && !showAll && count > PAGE;
      node.classList.toggle("later", later); // these are still printed
      node.hidden = !fits || later;
    }
    matches.textContent = `${count.toLocaleString("en")} of ${findings.length.toLocaleString("en")} match`;
    more.textContent = `Show all ${count.toLocaleString("en")}`;
    more.hidden = showAll || count <= PAGE;
  }

  form.addEventListener("input", () => {
    showAll = false;
    apply();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => {
    showAll = true;
    apply();
  });
  form.hidden = false;
  apply();
}

function draw(figure) {
  const place = figure.querySelector(".chart");
  const spec = JSON.parse(figure.querySelector("script").textContent);
  // The menu keeps only "save as": the online editor would send the data away.
  const actions = { export: true, source: false, compiled: false, editor: false };
  vegaEmbed(place, spec, { renderer: "svg", actions }).catch((error) => {
    place.textContent = `This chart could not be drawn: ${error.message}`;
    console.error(error);
  });
}

document.querySelectorAll("#filter").forEach(startFilter);
document.querySelectorAll("figure").forEach(draw);
