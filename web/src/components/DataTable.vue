<script setup lang="ts" generic="Row">
import { setSelected, type RowSelection } from '@/composables/selection'
import type { Column } from './table'

// With `selection`, each row has a checkbox, labelled with the row's first cell.
defineProps<{ columns: Column<Row>[]; rows: Row[]; selection?: RowSelection }>()
defineSlots<Record<string, (props: { row: Row }) => unknown>>()

const identified = (row: Row): { id: string } => row as { id: string }
</script>

<template>
  <div class="scroller">
    <table>
      <thead>
        <tr>
          <th v-for="column in columns" :key="column.key" :class="column.kind">{{ column.label }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(row, index) in rows" :key="(row as { id?: string }).id ?? index">
          <td v-for="(column, at) in columns" :key="column.key" :class="column.kind" :data-label="column.label">
            <div :class="{ selected: selection && !at }">
              <el-checkbox
                v-if="selection && !at"
                :model-value="selection.has(identified(row).id)"
                :aria-label="column.text?.(row)"
                @change="setSelected(selection, [identified(row)], $event)"
              />
              <slot :name="column.key" :row="row">{{ column.text?.(row) || (column.label && '—') }}</slot>
            </div>
          </td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
.scroller {
  overflow-x: auto;
}
table {
  width: 100%;
  border-collapse: collapse;
}
th {
  font-size: 13px;
  font-weight: 500;
  color: var(--muted);
  text-align: left;
  white-space: nowrap;
}
th,
td {
  padding: 10px;
  border-bottom: 1px solid var(--line);
}
td {
  min-width: 6em;
}
td:first-child {
  min-width: 10em;
}
:where(.number) + :not(.number) {
  padding-left: 20px;
}
tbody tr:hover {
  background: #fafbfc;
}
tbody tr:last-child td {
  border-bottom: 0;
}
.number,
.tight,
.actions {
  min-width: 0;
  font-variant-numeric: tabular-nums;
  white-space: nowrap;
}
.number,
.actions {
  text-align: right;
}
.actions > div {
  display: flex;
  gap: 12px;
  justify-content: flex-end;
}
.selected {
  display: flex;
  gap: 10px;
  align-items: center;
}
.selected .el-checkbox {
  min-height: 22px;
}

/* On a phone each row is a card, headed by its first cell. */
@media (width < 720px) {
  thead {
    display: none;
  }
  table,
  tbody,
  tr {
    display: block;
  }
  tr {
    padding: 10px 0;
  }
  tr + tr {
    border-top: 1px solid var(--line);
  }
  tbody td[data-label] {
    display: grid;
    grid-template-columns: 7em minmax(0, 1fr);
    gap: 8px;
    padding: 2px 0;
    text-align: left;
    white-space: normal;
    border: 0;
  }
  td::before {
    color: var(--muted);
    content: attr(data-label);
  }
  tbody tr td:first-child,
  tbody tr td.actions {
    display: block;
  }
  td:first-child {
    font-weight: 600;
  }
  td:first-child :deep(.small) {
    font-weight: 400;
  }
  .actions > div {
    flex-wrap: wrap;
    row-gap: 4px;
  }
  td:first-child::before {
    display: none;
  }
}
</style>
