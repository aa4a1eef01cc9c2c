// Draws each .chart from the figure inside it, once it comes near the screen.
"use strict";
(() => {
  const NARROW = 620;
  const style = getComputedStyle(document.documentElement);
  const colour = (name) => style.getPropertyValue(name).trim();
  const withColours = (key, value) =>
    key.endsWith("color") && /^var\(--[\w-]+\)$/.test(value) ? colour(value.slice(4, -1)) : value;

  function theme() {
    const axis = {
      gridcolor: colour("--line"),
      linecolor: colour("--line"),
      zeroline: false,
      automargin: true,
      ticklabelstandoff: 5,
      title: { standoff: 10 },
      // On a touch screen, a drag must scroll the page.
      fixedrange: matchMedia("(pointer: coarse)").matches,
    };
    return {
      font: { family: style.fontFamily, size: 12, color: colour("--muted") },
      paper_bgcolor: colour("--card"),
      plot_bgcolor: colour("--card"),
      margin: { l: 10, r: 10, t: 14, b: 10 },
      showlegend: false,
      hovermode: "closest",
      hoverlabel: { bgcolor: colour("--card"), font: { color: colour("--ink") }, align: "left" },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      annotationdefaults: { showarrow: false, font: { color: colour("--ink") }, bgcolor: colour("--veil") },
      xaxis: axis,
      yaxis: axis,
    };
  }

  async function draw(chart) {
    const { data, layout } = JSON.parse(chart.querySelector("script").textContent, withColours);
    if (chart.clientWidth < NARROW || layout.annotations?.length > 16) {
      for (const label of layout.annotations ?? []) label.text = label.name;
    }
    const options = { responsive: true, displayModeBar: false, showTips: false };
    await Plotly.newPlot(chart, data, { ...layout, template: { layout: theme() } }, options);
    chart.on("plotly_click", ({ points: [point] }) => point.customdata && location.assign(point.customdata));
    chart.on("plotly_hover", ({ points: [point] }) => chart.classList.toggle("pointing", !!point.customdata));
    chart.on("plotly_unhover", () => chart.classList.remove("pointing"));
    chart.classList.add("drawn");
  }

  const waiting = new Set(document.querySelectorAll(".chart"));
  const drawOnce = (chart) => waiting.delete(chart) && draw(chart);
  const watcher = new IntersectionObserver(
    (entries) => entries.forEach((entry) => entry.isIntersecting && drawOnce(entry.target)),
    { rootMargin: "3000px" },
  );
  waiting.forEach((chart) => watcher.observe(chart));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
    document.querySelectorAll(".chart.drawn").forEach(draw),
  );
  addEventListener("beforeprint", () => waiting.forEach(drawOnce));
})();
