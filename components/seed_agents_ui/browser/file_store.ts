/** The bytes of files that wait in a draft. They outlive the page, or last for it where storage fails. */
const DATABASE = "sa-files";
const STORE = "files";
const held = new Map<string, Blob>();

function transact<Result>(mode: IDBTransactionMode, ask: (store: IDBObjectStore) => IDBRequest<Result>) {
  return new Promise<Result>((resolve, reject) => {
    const opening = indexedDB.open(DATABASE);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, mode);
      const request = ask(transaction.objectStore(STORE));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
      opening.result.close();
    };
  }).catch(() => undefined);
}

export function keepFile(key: string, file: Blob) {
  held.set(key, file);
  return transact("readwrite", (store) => store.put(file, key));
}

export const keptFile = async (key: string): Promise<Blob | undefined> =>
  held.get(key) ?? transact("readonly", (store) => store.get(key));

export function forgetFile(key: string) {
  held.delete(key);
  return transact("readwrite", (store) => store.delete(key));
}

export const forgetAllFiles = () => transact("readwrite", (store) => store.clear());
