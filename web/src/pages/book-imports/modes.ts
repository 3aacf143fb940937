import type { Mode } from './answers'
import { api, got } from '@/api/client'

const pageSize = 100
const mostPages = 10

/** The mode in which each book's latest file was imported, ignoring dry runs and mended rejects. */
export async function usualModes(books: string[]): Promise<Map<string, Mode>> {
  const modes = new Map<string, Mode>()
  let cursor: string | undefined
  for (let pages = 0; pages < mostPages && books.some((book) => !modes.has(book)); pages++) {
    const page = await got(api.GET('/imports', { params: { query: { kind: 'receivables', limit: pageSize, cursor } } }))
    for (const { book, mode, state, dry_run, remembered } of page.items) {
      const counts = state === 'done' && !dry_run && !remembered?.mended_rejects
      if (counts && book && mode && !modes.has(book)) modes.set(book, mode)
    }
    cursor = page.next_cursor
    if (!cursor) break
  }
  return modes
}
