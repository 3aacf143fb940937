<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import DataTable from '@/components/DataTable.vue'
import type { Column } from '@/components/table'
import { isZero, money } from '@/format'
import { language, t } from '@/i18n'

type Total = Schemas['ImportTotal']
type FileTotal = Schemas['ImportFileTotal']

const props = defineProps<{ totals: Total[]; fileTotals: FileTotal[] }>()

/** A file's total may add up several currencies, and then has no sign. */
function amount(value: string, currency?: string): string {
  if (currency) return money(value, currency)
  const format = new Intl.NumberFormat(language.value, { minimumFractionDigits: 2, maximumFractionDigits: 4 })
  return format.format(value as Intl.StringNumericLiteral)
}

const understood = computed((): Column<Total>[] => [
  { key: 'currency', label: t('receivables.currency'), text: (row) => row.currency },
  ...(['open', 'paid', 'credit'] as const).map((key) => ({
    key,
    label: t(`bookImports.money.${key}`),
    kind: 'number' as const,
    text: (row: Total) => money(row[key], row.currency),
  })),
])
const compared = computed((): Column<FileTotal>[] => [
  { key: 'column', label: t('imports.inFile'), text: (row) => row.column },
  ...(['stated', 'found', 'rejected', 'difference'] as const)
    .filter((key) => key !== 'rejected' || props.fileTotals.some(({ rejected }) => !isZero(rejected)))
    .map((key) => ({
      key,
      label: t(`bookImports.money.${key}`),
      kind: 'number' as const,
      text: (row: FileTotal) => amount(row[key], row.currency),
    })),
])
</script>

<template>
  <section v-if="totals.length" :aria-label="t('bookImports.money.title')">
    <h2>{{ t('bookImports.money.title') }}</h2>
    <DataTable :columns="understood" :rows="totals" />
    <p v-if="!fileTotals.length" class="muted small">{{ t('bookImports.money.noTotal') }}</p>
  </section>
  <section v-if="fileTotals.length" :aria-label="t('bookImports.money.against')">
    <h2>{{ t('bookImports.money.against') }}</h2>
    <DataTable :columns="compared" :rows="fileTotals">
      <template #difference="{ row }">
        <el-tag v-if="isZero(row.difference)" type="success" round>{{ t('bookImports.money.agrees') }}</el-tag>
        <strong v-else class="bad">{{ amount(row.difference, row.currency) }}</strong>
      </template>
    </DataTable>
  </section>
</template>
