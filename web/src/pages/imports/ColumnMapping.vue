<script setup lang="ts">
import { importFields, isBuiltIn, plainFields, type Choice } from './mapping'
import { computed, ref } from 'vue'
import type { Schemas } from '@/api/client'
import { all } from '@/api/lists'
import DataTable from '@/components/DataTable.vue'
import type { Column } from '@/components/table'
import { useQuery } from '@/composables/query'
import { joined } from '@/format'
import { t } from '@/i18n'
import NewAttributeDialog from './NewAttributeDialog.vue'

type Shown = Schemas['ImportPreviewColumn'] & { examples: string[] }
const props = defineProps<{ preview: Schemas['ImportPreview'] }>()
const choices = defineModel<Map<string, Choice>>({ required: true })

const attributes = useQuery(() => all('/attributes'))
// No attribute has a blank name, so this option can stand for one that is yet to be named.
const toBeNamed = ' '
const naming = ref<string>()

/** Mended rejects begin with columns that are not imported, and whose headers the file's own may repeat. */
const reasons = computed(() => {
  const own = props.preview.columns.findIndex(
    ({ header }, at) => header.toLowerCase() !== ['line', 'code', 'reason'][at % 3],
  )
  return Math.max(own - (own % 3), 0)
})
const rows = computed((): Shown[] =>
  props.preview.columns
    .map((column, at) => ({
      ...column,
      ...choices.value.get(column.header),
      id: column.header,
      examples: props.preview.rows.flatMap((cells) => cells[at] || []).slice(0, 3),
    }))
    .slice(reasons.value),
)
const columns = computed((): Column<Shown>[] => [
  { key: 'header', label: t('imports.inFile'), text: (row) => row.header },
  { key: 'examples', label: t('imports.examples') },
  { key: 'field', label: t('imports.becomes') },
  { key: 'type', label: t('kind') },
])

/** The name that a column would have as a new attribute, unless there is such an attribute. */
function newName({ header, field }: Shown): string | undefined {
  const name = field && !isBuiltIn(field) ? field : header
  return isBuiltIn(name) || attributes.data?.some((known) => known.name === name) ? undefined : name
}

function assign(header: string, field: string): void {
  // A field comes from one column, so the one that was chosen for it before is the server's to settle again.
  for (const [other, choice] of choices.value) if (field && choice.field === field) choices.value.delete(other)
  choices.value.set(header, { field })
}
</script>

<template>
  <DataTable :columns="columns" :rows="rows">
    <template #examples="{ row }">
      <span class="muted">{{ joined(row.examples) || '—' }}</span>
    </template>
    <template #field="{ row }">
      <el-select
        :model-value="row.field ?? ''"
        :empty-values="[undefined]"
        :aria-label="row.header"
        class="field"
        @change="$event === toBeNamed ? (naming = row.header) : assign(row.header, $event)"
      >
        <el-option v-for="field in plainFields" :key="field" :value="field" :label="t(`field.${field}`)" />
        <el-option v-for="field in importFields" :key="field" :value="field" :label="t(`imports.${field}`)" />
        <el-option v-for="known in attributes.data" :key="known.id" :value="known.name" />
        <el-option
          v-for="name in [newName(row) ?? []].flat()"
          :key="name"
          :value="name"
          :label="t('imports.newAttribute', { name })"
        />
        <el-option :value="toBeNamed" :label="t('imports.nameAttribute')" />
        <el-option value="" :label="t('imports.leaveOut')" />
      </el-select>
    </template>
    <template #type="{ row }">
      <el-select
        v-if="row.field && !isBuiltIn(row.field)"
        :model-value="row.type"
        :disabled="row.existing"
        :aria-label="`${row.header} ${t('kind')}`"
        class="type"
        @change="choices.set(row.header, { ...choices.get(row.header), type: $event })"
      >
        <el-option
          v-for="type in ['text', 'number', 'date'] as const"
          :key="type"
          :value="type"
          :label="t(`type.${type}`)"
        />
      </el-select>
      <template v-else>—</template>
      <p v-if="row.note" class="muted small">{{ row.note }}</p>
    </template>
  </DataTable>
  <NewAttributeDialog v-if="naming" :header="naming" @named="assign(naming, $event)" @close="naming = undefined" />
</template>

<style scoped>
.field {
  min-width: 190px;
}
.type {
  width: 110px;
}
</style>
