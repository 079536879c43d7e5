// Unshared texts, kept in this browser. IndexedDB, because a dump outgrows localStorage.

const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("placement-playground", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("drafts");
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
});

async function transact(mode, use) {
  try {
    const transaction = (await database).transaction("drafts", mode);
    const request = use(transaction.objectStore("drafts"));
    transaction.commit?.();
    await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onerror: reject }));
    return request.result;
  } catch {
    return undefined; // private windows may refuse; the page works without drafts
  }
}

export const loadDraft = (key = "latest") => transact("readonly", (store) => store.get(key));
export const saveDraft = (text, key = "latest") => transact("readwrite", (store) => store.put(text, key));
