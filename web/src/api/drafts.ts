// Drafts are kept in IndexedDB, which also takes files, and are read from a copy in memory so that no page waits.
// A browser that refuses to store them still has that copy for as long as the tab lives.

interface Kept {
  key: string
  value: unknown
  at: number
}

const table = 'drafts'
const keptFor = 7 * 24 * 3600_000

let inMemory = new Map<string, Kept>()
let database: Promise<IDBDatabase> | undefined

function outcome<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result)
    request.onerror = () => reject(request.error ?? new Error('The browser keeps no drafts.'))
  })
}

function open(): Promise<IDBDatabase> {
  const opening = indexedDB.open('hongyan')
  opening.onupgradeneeded = () => opening.result.createObjectStore(table, { keyPath: 'key' })
  return outcome(opening)
}

async function stored<Result>(ask: (store: IDBObjectStore) => IDBRequest<Result>): Promise<Result | undefined> {
  try {
    return await outcome(ask((await (database ??= open())).transaction(table, 'readwrite').objectStore(table)))
  } catch {
    return undefined
  }
}

export async function loadDrafts(): Promise<void> {
  const all = await stored((store) => store.getAll() as IDBRequest<Kept[]>)
  if (all) inMemory = new Map(all.map((kept) => [kept.key, kept]))
  await forgetDrafts(({ at }) => at < Date.now() - keptFor)
}

export function readDraft(key: string): Kept | undefined {
  return inMemory.get(key)
}

export function keepDraft(key: string, value: unknown): void {
  const kept = { key, value, at: Date.now() }
  inMemory.set(key, kept)
  void stored((store) => store.put(kept))
}

export async function forgetDrafts(chosen: (kept: Kept) => boolean): Promise<void> {
  const keys = [...inMemory.values()].filter(chosen).map(({ key }) => key)
  for (const key of keys) inMemory.delete(key)
  await Promise.all(keys.map((key) => stored((store) => store.delete(key))))
}
