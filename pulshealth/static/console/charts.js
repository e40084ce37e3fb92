// Draws each .ph-chart with the theme's Chart.js, and fills in its table. See pulshealth/console/charts/ for the
// data. Names reach the page only as text or on the canvas.

const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const translucent = (colour, alpha) => colour + Math.round(alpha * 255).toString(16).padStart(2, "0");

// The browser's own Spanish groups thousands otherwise than the server's. So Chart.js writes English, and the
// server's marks are put in.
const numberMarks = { ".": document.currentScript.dataset.decimalMark, ",": document.currentScript.dataset.thousandsMark };
function numberTick(...tick) {
  return Chart.Ticks.formatters.numeric.apply(this, tick).replace(/[.,]/g, (mark) => numberMarks[mark]);
}

function datasets(one, { kind, times, labels }) {
  const { name, colour, values, bands, outside, hollow } = one;
  const placed = (list) => (times ? list.map((y, index) => ({ x: times[index], y })) : list);
  if (one.overlay && one.bars) {
    const looks = { backgroundColor: translucent(colour, 0.8), maxBarThickness: 6, grouped: false };
    return [{ one, type: "bar", label: name, data: values, stack: name, yAxisID: one.right ? "right" : "y", order: kind === "bar" ? 0 : 3, ...looks }];
  }
  if (one.overlay) {
    const looks = { borderColor: colour, backgroundColor: colour, borderDash: [5, 4], borderWidth: 2, pointRadius: 1.5 };
    return [{ one, type: "line", label: name, data: values, spanGaps: true, stack: name, yAxisID: one.right ? "right" : "y", order: 0, ...looks }];
  }
  const few = !one.plain && values.filter((value) => value != null).length <= 62;
  const alone = (index) => values[index - 1] == null && values[index + 1] == null;
  const main = {
    one,
    label: name,
    data: placed(values),
    backgroundColor: hollow ? translucent(colour, 0.15) : colour,
    borderColor: colour,
    borderWidth: kind === "line" || hollow ? 2 : 0,
    borderSkipped: false,
    borderRadius: 2,
    maxBarThickness: 36,
    // Readings that are taken now and then, such as weight, are joined across the days without one.
    spanGaps: Boolean(bands),
    pointRadius: values.map((_, index) => (few || alone(index) ? 3 : 0)),
    order: 1,
  };
  const band = { type: "bar", data: bands, backgroundColor: translucent(colour, 0.35), borderRadius: 4, borderSkipped: false, maxBarThickness: 12, grouped: false, order: 2 };
  // Triangles, so that colour is not the only sign of a reading out of range.
  const marks = ["above", "below"].map((side) => {
    const data = labels.map(() => null);
    for (const mark of outside ?? []) if (mark.side === side) data[mark.index] = mark.value;
    const color = () => themeColour("--ph-strong");
    return { type: "line", data: placed(data), showLine: false, pointStyle: "triangle", pointRadius: 5, rotation: side === "below" ? 180 : 0, backgroundColor: color, borderColor: color, order: 0 };
  });
  return [main, ...(bands ? [band] : []), ...(outside?.length ? marks : [])];
}

const shadeTargets = {
  id: "targets",
  beforeDatasetsDraw({ ctx, chartArea: area, scales: { y }, data }) {
    for (const { one } of data.datasets) {
      if (!one?.target) continue;
      const [low, high] = one.target;
      const top = high == null ? area.top : Math.max(y.getPixelForValue(high), area.top);
      const bottom = low == null ? area.bottom : Math.min(y.getPixelForValue(low), area.bottom);
      ctx.save();
      ctx.fillStyle = translucent("#22c55e", 0.14);
      ctx.fillRect(area.left, top, area.width, Math.max(bottom - top, 0));
      ctx.restore();
    }
  },
};

// A numbered line for each note or medicine, and a shade for a span. The list under the chart has their text.
const drawMarkers = (markers = []) => ({
  id: "markers",
  beforeDatasetsDraw({ ctx, chartArea: area, scales: { x } }) {
    markers.forEach(({ points }, index) => {
      if (!points.length) return;
      const [left, right] = points.map((point) => x.getPixelForValue(point));
      ctx.save();
      ctx.fillStyle = translucent("#8b93a1", 0.2);
      ctx.fillRect(left, area.top, right - left, area.height);
      ctx.fillStyle = themeColour("--ph-link");
      ctx.fillRect(left - 0.5, area.top, 1, area.height);
      ctx.font = "600 11px Inter, sans-serif";
      ctx.textAlign = "right";
      ctx.fillText(index + 1, left - 3, area.top + 10 + 12 * (index % 3));
      ctx.restore();
    });
  },
});

function listMarkers(list, markers = []) {
  for (const { text, link } of markers) {
    const anchor = Object.assign(document.createElement("a"), { href: link, className: "ph-link", textContent: text });
    list.appendChild(document.createElement("li")).append(link ? anchor : text);
  }
}

function scales({ kind, stacked, series, times, length, limits, ticks: timeTicks, fromZero = kind === "bar" }) {
  const ticks = { color: () => themeColour("--ph-faint"), maxRotation: 0, maxTicksLimit: 6, autoSkipPadding: 12 };
  const edges = series.flatMap((one) => one.target ?? []).filter((edge) => edge != null);
  const whole = series.every((one) => one.values.every((value) => value == null || Number.isInteger(value)));
  const x = { stacked, ticks, offset: !times, grid: { display: false }, border: { display: false } };
  if (times) {
    const names = new Map(timeTicks);
    Object.assign(x, { type: "linear", min: 0, max: length, ticks: { ...ticks, maxTicksLimit: 8, callback: (value) => names.get(value) } });
    x.afterBuildTicks = (axis) => (axis.ticks = timeTicks.map(([value]) => ({ value })));
  }
  const y = {
    stacked,
    beginAtZero: fromZero,
    grace: fromZero ? 0 : "5%",
    ...(edges.length && { suggestedMin: Math.min(...edges), suggestedMax: Math.max(...edges) }),
    ...(limits && { suggestedMin: limits[0], suggestedMax: limits[1], grace: 0 }),
    ticks: { ...ticks, ...(whole && { precision: 0 }) },
    grid: { color: () => themeColour("--ph-line") },
    border: { display: false },
  };
  const other = series.find((one) => one.right);
  const title = { display: true, text: other?.unit, color: ticks.color };
  return other ? { x, y, right: { position: "right", beginAtZero: Boolean(other.bars), ticks: { ...ticks, ...(other.values.every((value) => Number.isInteger(value ?? 0)) && { precision: 0 }) }, title, grid: { display: false }, border: { display: false } } } : { x, y };
}

function fillTable(table, { heading, labels, links, total, series: drawn }) {
  const series = total ? [total, ...drawn] : drawn;
  const cell = (tag, content) => {
    const element = document.createElement(tag);
    element.append(content);
    return element;
  };
  table.createTHead().insertRow().append(...[heading, ...series.map((one) => one.name)].map((text) => cell("th", text)));
  const body = table.createTBody();
  labels.forEach((label, index) => {
    if (!series.some((one) => one.texts[index])) return;
    const first = links ? Object.assign(cell("a", label), { href: links[index], className: "ph-link" }) : label;
    body.insertRow().append(cell("td", first), ...series.map((one) => cell("td", one.texts[index] || "–")));
  });
  labelCells(table.parentElement);
}

function draw(card, data) {
  const { kind, unit, labels, links, series, headline, detail, target, note } = data;
  const say = (selector, text) => card.querySelector(selector).replaceChildren(text ?? "");
  say(".ph-headline", headline || card.dataset.emptyText);
  say(".ph-detail", detail);
  card.dataset.drawn = "";
  if (!series.length) {
    for (const part of card.querySelectorAll(".ph-canvas, details")) part.remove();
    return;
  }
  say(".ph-chart-note", [note, unit].filter(Boolean).join(" · "));
  say(".ph-target", target);
  listMarkers(card.querySelector(".ph-markers"), data.markers);
  fillTable(card.querySelector("details table"), data);
  const chart = new Chart(card.querySelector("canvas"), {
    type: kind,
    data: { labels: data.times ? undefined : labels, datasets: series.flatMap((one) => datasets(one, data)) },
    plugins: [shadeTargets, drawMarkers(data.markers)],
    options: {
      animation: false,
      maintainAspectRatio: false,
      // Sharp enough to print.
      devicePixelRatio: Math.max(devicePixelRatio, 2),
      locale: "en",
      interaction: { mode: "index", intersect: false },
      scales: scales(data),
      onClick: (_, [hit]) => links && hit && location.assign(links[hit.index]),
      onHover: ({ native }, [hit]) => (native.target.style.cursor = links && hit ? "pointer" : ""),
      plugins: {
        legend: {
          display: series.length > 1,
          position: "bottom",
          onClick: null,
          labels: { boxWidth: 10, boxHeight: 10, color: "#868e9c", filter: (item) => Boolean(item.text) },
        },
        tooltip: {
          filter: (item) => item.dataset.one?.texts[item.dataIndex],
          callbacks: {
            title: ([item]) => item && labels[item.dataIndex],
            footer: ([item]) => (item && data.total?.texts[item.dataIndex] ? `${data.total.name}: ${data.total.texts[item.dataIndex]}` : ""),
            label: (item) => `${item.dataset.label}: ${item.dataset.one.texts[item.dataIndex]}`,
          },
        },
      },
    },
  });
  new MutationObserver(() => chart.update()).observe(document.documentElement, { attributeFilter: ["class"] });
  // Paper is white, also when the screen is dark.
  matchMedia("print").addEventListener("change", () => chart.update());
}

Chart.defaults.scales.linear.ticks.callback = numberTick;
Chart.defaults.font.family = "Inter, sans-serif";
for (const card of document.querySelectorAll(".ph-chart")) {
  if (card.dataset.chart) draw(card, JSON.parse(card.dataset.chart));
  else
    fetch(card.dataset.url)
      .then((response) => response.json())
      .then((data) => draw(card, data))
      .catch(() => card.querySelector(".ph-headline").replaceChildren(card.dataset.failedText));
}
