<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import PagedList from '@/components/PagedList.vue'
import type { Column } from '@/components/table'
import { notify } from '@/composables/actions'
import { usePages, useSettled } from '@/composables/query'
import { joined, time } from '@/format'
import { t } from '@/i18n'
import { localPhone } from '@/phones'
import { can } from '@/session'

const typedPhone = ref('')
const phone = ref('')
const typedName = ref('')
const name = useSettled(() => typedName.value)
const customers = usePages(
  () => ({ phone: phone.value, name: name.value }),
  (query) => api.GET('/archive/customers', { params: { query } }),
)
const columns = computed((): Column<Schemas['Customer']>[] => [
  { key: 'phone', label: t('phone'), kind: 'tight', text: (row) => localPhone(row.phone) },
  { key: 'name', label: t('name'), text: (row) => row.name },
  { key: 'tags', label: t('customers.tags'), text: (row) => joined(row.tags) },
  { key: 'changed', label: t('changed'), kind: 'tight', text: (row) => time(row.updated_at) },
  { key: 'actions', label: '', kind: 'actions' },
])

async function restore(id: string): Promise<void> {
  await api.POST('/archive/customers/{id}/restore', byId(id))
  notify(t('archive.restored'))
}
</script>

<template>
  <div class="row filters">
    <el-input
      v-model="typedPhone"
      :placeholder="t('phone')"
      :aria-label="t('phone')"
      clearable
      @change="phone = typedPhone"
    />
    <el-input
      v-if="can('phones:read')"
      v-model="typedName"
      :placeholder="t('name')"
      :aria-label="t('name')"
      clearable
    />
  </div>
  <PagedList :pages="customers" :empty="phone || name ? t('noMatch') : t('archive.noCustomers')">
    <DataTable :columns="columns" :rows="customers.items">
      <template #actions="{ row }">
        <template v-if="can('customers:write')">
          <ActionButton
            link
            type="primary"
            :label="t('archive.restore')"
            :action="() => restore(row.id)"
            @done="customers.query.reload"
          />
          <ActionButton
            link
            type="danger"
            :label="t('customers.erase')"
            :ask="t('customers.eraseAsk')"
            :action="() => api.DELETE('/customers/{id}', byId(row.id))"
            @done="customers.query.reload"
          />
        </template>
      </template>
    </DataTable>
  </PagedList>
</template>
