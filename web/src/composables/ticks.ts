import { reactive } from 'vue'

/** The IDs of the rows that are ticked, on any page of a list. */
export type Ticks = Set<string>

export function useTicks(): Ticks {
  return reactive(new Set<string>())
}

export function tick(ticks: Ticks, rows: { id: string }[], on: unknown): void {
  for (const { id } of rows) ticks[on ? 'add' : 'delete'](id)
}
