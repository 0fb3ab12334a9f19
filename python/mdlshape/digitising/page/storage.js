// Keeps each change in the browser, so that closing the tab loses nothing. Each image has a record of its own,
// which also outlasts writing the page again. Of a record and the page's own version, the later edited counts.

let database = null;
let stored = initial; // as the browser has it
let downloaded = initial; // as a file has it
let writesUnderWay = 0;
let isStorageBroken = false;

const answerTo = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function openStorage() {
  try {
    const request = indexedDB.open(`mdlshape ${data.store}`);
    request.onupgradeneeded = () => request.result.createObjectStore("work");
    database = await answerTo(request);
    await restore();
  } catch {
    isStorageBroken = true;
  }
}

// Takes in what an earlier visit, or another tab, has stored.
async function restore() {
  const store = database.transaction("work").objectStore("work");
  const [page, ...records] = await Promise.all(["page", ...data.keys].map((key) => answerTo(store.get(key))));
  if (!page || work !== stored || writesUnderWay) return;
  const images = work.images.map((image, index) => (records[index]?.edited > image.edited ? records[index] : image));
  const parts = restoredParts(page, images);
  const isSame = images.every((image, index) => image === work.images[index]);
  if (isSame && JSON.stringify(parts) === JSON.stringify(work.parts)) return;
  work = stored = { parts, images };
  if (page.isDownloaded) downloaded = work;
  changes.forget();
}

// The parts as the user left them. If the page has since been written with others, those come first.
function restoredParts(page, images) {
  if (page.begunWith === pageIdentity()) return page.parts;
  const isUsed = (name) => images.some((image) => image.specimens.some((specimen) => specimen.points.has(name)));
  const isNew = (name) => initial.parts.every((part) => part.name !== name);
  return [...initial.parts, ...page.parts.filter(({ name }) => isNew(name) && isUsed(name))];
}

const pageIdentity = () => JSON.stringify([initial.parts, data.keys[0]]);

function storeChanges() {
  if (isStorageBroken) return;
  try {
    const transaction = database.transaction("work", "readwrite");
    const store = transaction.objectStore("work");
    data.keys.forEach((key, index) => {
      if (work.images[index] !== stored.images[index]) store.put(work.images[index], key);
    });
    store.put({ parts: work.parts, begunWith: pageIdentity(), isDownloaded: work === downloaded }, "page");
    writesUnderWay++;
    transaction.oncomplete = () => writesUnderWay--;
    transaction.onabort = () => {
      isStorageBroken = true;
      showTrouble();
    };
    transaction.commit();
    stored = work;
  } catch {
    isStorageBroken = true;
  }
}

const wouldLoseWork = () => (isStorageBroken ? work !== downloaded : writesUnderWay > 0);
