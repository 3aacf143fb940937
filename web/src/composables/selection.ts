import { reactive } from 'vue'

/** The IDs of the selected rows, on all pages of a list. */
export type RowSelection = Set<string>

export function useSelection(): RowSelection {
  return reactive(new Set<string>())
}

export function setSelected(selection: RowSelection, rows: { id: string }[], on: unknown): void {
  for (const { id } of rows) selection[on ? 'add' : 'delete'](id)
}
