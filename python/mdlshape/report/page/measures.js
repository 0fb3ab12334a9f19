// Compactness, generalisation and specificity, each beside even spacing.

function showMeasure(id, title, format) {
  const { modes, fitted, fitted_error, even, even_error } = data.quality[id];
  const series = [
    { text: "Even spacing", colour: colours.groups[1], marker: 2, values: even, errors: even_error },
    { text: "This model", colour: colours.groups[0], marker: 0, values: fitted, errors: fitted_error },
  ].filter(({ values }) => values);
  const tops = series.flatMap(({ values, errors }) => values.map((value, i) => value + errors[i]));
  const svg = canvas(id, 370, 290);
  const x = { span: [0.5, modes.at(-1) + 0.5], ticks: modes, title: "Number of PCs" };
  const place = chart(svg, 370, 290, x, { span: [0, 1.2 * Math.max(...tops) || 1], title, format });
  for (const { colour, marker, values, errors } of series) {
    const at = (i, side) => place([modes[i], values[i] + side * errors[i]]);
    const points = values.map((_, i) => at(i, 0));
    lines(svg, values.map((_, i) => [at(i, -1), at(i, 1)]), colour, 0.8);
    lines(svg, [points], colour, 1.5);
    dots(svg, points, 3, colour, {}, marker);
  }
  if (even) series.toReversed().forEach((entry, i) => legend(svg, 110 + 110 * i, 16, [entry]));
}

function showQuality() {
  showMeasure("compactness", "Variance", String);
  showMeasure("generalisation", "Distance, as a share of the radius", percent);
  showMeasure("specificity", "Distance, as a share of the radius", percent);
}
