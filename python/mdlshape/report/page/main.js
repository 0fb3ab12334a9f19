if (!isOneCurve) showParts();
if (data.modes) {
  showSliders();
  if (hasCurves) showModeRows();
  else showDisplacements();
  showVariance();
  showMorphospace();
}
if (images.texture) showTexture();
showCorrecting();
showGallery();
showStack();
if (data.quality) showQuality();
if (data.groupMeans.length) showDifference();
if (data.mapper) whenColoured(showMapper);
for (const heading of findAll("section:not([hidden]) > h2")) {
  find("nav").append(Object.assign(element("a", heading.textContent), { href: `#${heading.parentNode.id}` }));
}
for (const button of findAll(".save")) button.onclick = () => saveFigure(button.closest("figure"));
