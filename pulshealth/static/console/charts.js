// Draws each .ph-chart with the theme's Chart.js. Names reach the page only as text or on the canvas.

const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const formatNumber = (value) =>
  value.toLocaleString("en", Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: Math.abs(value) < 100 ? 1 : 0 });

function dataset({ name, colour, values }, kind) {
  const alone = (index) => values[index - 1] == null && values[index + 1] == null;
  return {
    label: name,
    data: values,
    backgroundColor: colour,
    borderColor: colour,
    borderWidth: kind === "line" ? 2 : 0,
    borderRadius: 2,
    maxBarThickness: 36,
    cubicInterpolationMode: "monotone",
    pointRadius: values.map((_, index) => (values.length <= 31 || alone(index) ? 2.5 : 0)),
  };
}

function draw(card, { kind, stacked, unit, labels, series, headline, note }) {
  const say = (selector, text) => card.querySelector(selector)?.replaceChildren(text ?? "");
  say(".ph-headline", series.length ? headline : "No data in this period");
  say(".ph-chart-note", series.length ? [note, unit].filter(Boolean).join(" · ") : "");
  card.dataset.drawn = "";
  if (!series.length) return;
  const ticks = { color: () => themeColour("--ph-faint"), maxRotation: 0, maxTicksLimit: 6, autoSkipPadding: 12 };
  const chart = new Chart(card.querySelector("canvas"), {
    type: kind,
    data: { labels, datasets: series.map((one) => dataset(one, kind)) },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: "en",
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { stacked, ticks, grid: { display: false }, border: { display: false } },
        y: { stacked, ticks, grid: { color: () => themeColour("--ph-line") }, border: { display: false } },
      },
      plugins: {
        legend: { display: series.length > 1, position: "bottom", labels: { boxWidth: 10, boxHeight: 10, color: "#868e9c" } },
        tooltip: {
          filter: (item) => item.raw != null,
          callbacks: { label: (item) => `${item.dataset.label}: ${formatNumber(item.raw)} ${unit}` },
        },
      },
    },
  });
  new MutationObserver(() => chart.update()).observe(document.documentElement, { attributeFilter: ["class"] });
}

Chart.defaults.font.family = "Inter, sans-serif";
for (const card of document.querySelectorAll(".ph-chart")) {
  if (card.dataset.chart) draw(card, JSON.parse(card.dataset.chart));
  else
    fetch(card.dataset.url)
      .then((response) => response.json())
      .then((data) => draw(card, data))
      .catch(() => card.querySelector(".ph-headline").replaceChildren("Could not be loaded"));
}
