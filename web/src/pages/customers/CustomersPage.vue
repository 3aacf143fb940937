<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import { all } from '@/api/lists'
import DataTable from '@/components/DataTable.vue'
import ExportMenu from '@/components/ExportMenu.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import NamedSelect from '@/components/NamedSelect.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import SearchBox from '@/components/SearchBox.vue'
import TagSelect from '@/components/TagSelect.vue'
import SelectionBar from '@/components/SelectionBar.vue'
import type { Column } from '@/components/table'
import { notify } from '@/composables/actions'
import { phoneFilter, useFilters } from '@/composables/filters'
import { usePages, useQuery, useSettled } from '@/composables/query'
import { useSelection } from '@/composables/selection'
import { t } from '@/i18n'
import { localPhone } from '@/phones'
import { can } from '@/session'
import CustomerDialog from './CustomerDialog.vue'
import TagList from './TagList.vue'

type Customer = Schemas['Customer']

const attributesShown = 3
const filters = useFilters('q', 'tag', 'segment_id')
const q = useSettled(() => filters.q)
// A masked number that is pasted is a search by its last digits.
const filter = computed(() => ({
  ...filters,
  q: (q.value?.includes('*') && phoneFilter(q.value).last_digits) || q.value,
}))
const customers = usePages(
  () => filter.value,
  (query) => api.GET('/customers', { params: { query } }),
)
const filtered = computed(() => Object.values(filters).some(Boolean))
const segments = useQuery(() => all('/segments'))
const attributes = useQuery(() => all('/attributes'))
const columns = computed((): Column<Customer>[] => [
  { key: 'phone', label: t('phone'), kind: 'tight', text: (row) => localPhone(row.phone) },
  { key: 'name', label: t('customers.name'), text: (row) => row.name },
  { key: 'tags', label: t('customers.tags') },
  ...(attributes.data ?? [])
    .slice(0, attributesShown)
    .map(({ id, name }) => ({ key: id, label: name, text: (row: Customer) => row.attributes[name]?.toString() })),
])

const selection = useSelection()
const selectable = computed(() => can('customers:write') || can('data:export'))
const adding = ref(false)
const tagging = ref<{ add: string[]; remove: string[] }>()
const tagRevision = ref(0)
const toTag = computed(() =>
  selection.size
    ? t('customers.retag', { n: selection.size })
    : t('customers.retagAll', { n: customers.total?.n ?? 0 }),
)

async function retag(): Promise<void> {
  const { changed } = await got(
    selection.size
      ? api.POST('/customers/tags', { body: { customer_ids: [...selection], ...tagging.value } })
      : api.POST('/customers/tag-matches', { params: { query: filter.value }, body: { ...tagging.value } }),
  )
  notify(t('customers.tagged', { n: changed }))
  selection.clear()
  tagRevision.value++
  customers.query.reload()
}
</script>

<template>
  <PageHeader :title="t('nav.customers')">
    <ExportMenu path="/customers/export" :query="filter" :selection="selection" />
    <template v-if="can('customers:write')">
      <el-button @click="adding = true">{{ t('customers.new') }}</el-button>
      <el-button type="primary" @click="$router.push('/imports/new')">{{ t('imports.new') }}</el-button>
    </template>
  </PageHeader>
  <section class="card stack">
    <div class="row filters">
      <SearchBox v-model="filters.q" :label="t('customers.search')" style="flex-basis: 240px" />
      <TagSelect :key="tagRevision" v-model="filters.tag" :aria-label="t('customers.tag')" />
      <NamedSelect
        v-model="filters.segment_id"
        :from="segments"
        :placeholder="t('segments.one')"
        :aria-label="t('segments.one')"
      />
    </div>
    <PagedList :pages="customers" :empty="filtered ? t('noMatch') : t('customers.empty')">
      <SelectionBar v-if="selectable" :selection="selection" :rows="customers.items">
        <el-button
          v-if="can('customers:write')"
          :type="selection.size ? 'primary' : 'default'"
          :disabled="customers.query.loading || filters.q !== q"
          size="small"
          @click="tagging = { add: [], remove: [] }"
        >
          {{ toTag }}
        </el-button>
      </SelectionBar>
      <DataTable :columns="columns" :rows="customers.items" :selection="selectable ? selection : undefined">
        <template #phone="{ row }">
          <router-link :to="`/customers/${row.id}`">{{ localPhone(row.phone) }}</router-link>
        </template>
        <template #tags="{ row }"><TagList :tags="row.tags" /></template>
      </DataTable>
    </PagedList>
  </section>
  <CustomerDialog v-if="adding" @saved="$router.push(`/customers/${$event.id}`)" @close="adding = false" />
  <FormDialog v-if="tagging" :title="toTag" :submit="retag" @close="tagging = undefined">
    <FormField name="add" :label="t('customers.addTags')"><TagSelect v-model="tagging.add" create /></FormField>
    <FormField name="remove" :label="t('customers.removeTags')"><TagSelect v-model="tagging.remove" /></FormField>
  </FormDialog>
</template>
