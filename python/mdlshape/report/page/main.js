if (data.modes) {
  showSliders();
  showModeRows();
  showVariance();
  showMorphospace();
}
showGallery();
showStack();
if (data.quality) showQuality();
if (data.groupMeans) showDifference();
if (data.size) showAllometry();
if (data.mapper) showMapper();
for (const button of findAll(".save")) button.onclick = () => saveFigure(button.closest("figure"));
