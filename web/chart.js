// Draws the server's Vega-Lite spec in the page's colours, at the width there is.
/* global vegaEmbed */
import { element } from "./dom.js";

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const NARROW = 480; // pixels, below which a legend beside the chart would crowd it out

/** @param {number} width */
function theme(width) {
  const style = getComputedStyle(document.body);
  const [text, muted, line, surface, series, font] = [
    "text",
    "muted",
    "line",
    "surface",
    "series",
    "sans",
  ].map((name) => style.getPropertyValue(`--${name}`));
  const colours = series.split(/,\s*/);
  const guide = { labelColor: muted, titleColor: muted, labelFontSize: 11, titleFontWeight: 500 };
  return {
    font,
    background: surface,
    view: { stroke: null },
    mark: { color: colours[0] },
    bar: { cornerRadiusEnd: 3 },
    range: { category: colours },
    title: { color: text, anchor: "start", fontSize: 12, limit: width },
    axis: {
      ...guide,
      gridColor: line,
      domainColor: line,
      tickColor: line,
      labelLimit: width / 3,
      labelPadding: 6,
    },
    legend: { ...guide, ...(width < NARROW && { orient: "bottom", columns: 3 }) },
  };
}

export class Chart {
  /** @param {Spec} spec */
  constructor(spec) {
    this.spec = spec;
    this.root = element("div", "chart");
    /** @type {ChartView | null} */
    this.view = null;
    this.width = 0;
    this.redraw = () => this.draw();
    this.observer = new ResizeObserver(() => this.root.clientWidth !== this.width && this.draw());
    this.observer.observe(this.root);
    darkScheme.addEventListener("change", this.redraw);
  }

  async draw() {
    this.width = this.root.clientWidth;
    if (!this.width) return;
    const canvas = element("div", "");
    const fitted = {
      width: this.width,
      autosize: { type: "fit-x", contains: "padding" },
      title: this.spec.title?.subtitle, // that rows were cut; the question is already the heading
    };
    // The content security policy allows neither eval nor style sheets that a script injects.
    const { view } = await vegaEmbed(
      canvas,
      { ...this.spec, ...fitted },
      {
        ast: true,
        defaultStyle: false,
        tooltip: { disableDefaultStyle: true },
        actions: false,
        renderer: "svg",
        config: theme(this.width),
      },
    );
    this.view?.finalize();
    this.view = view;
    this.root.replaceChildren(canvas);
  }

  dispose() {
    this.observer.disconnect();
    darkScheme.removeEventListener("change", this.redraw);
    this.view?.finalize();
  }
}
