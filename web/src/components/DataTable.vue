<script setup lang="ts" generic="Row">
import { tick, type Ticks } from '@/composables/ticks'
import type { Column } from './table'

// With ticks each row has a box, which is named as its first cell.
defineProps<{ columns: Column<Row>[]; rows: Row[]; ticks?: Ticks }>()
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
            <div :class="{ ticked: ticks && !at }">
              <el-checkbox
                v-if="ticks && !at"
                :model-value="ticks.has(identified(row).id)"
                :aria-label="column.text?.(row)"
                @change="tick(ticks, [identified(row)], $event)"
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
.ticked {
  display: flex;
  gap: 10px;
  align-items: center;
}
.ticked .el-checkbox {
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
