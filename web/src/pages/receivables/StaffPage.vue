<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, got, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import SearchBox from '@/components/SearchBox.vue'
import type { Column } from '@/components/table'
import { notify } from '@/composables/actions'
import { useFilters } from '@/composables/filters'
import { usePages, useSettled } from '@/composables/query'
import { t } from '@/i18n'
import { localPhone } from '@/phones'
import { can } from '@/session'
import { addressKinds, roleName, useStaff } from './books'
import StaffDialog from './StaffDialog.vue'
import StaffSelect from './StaffSelect.vue'

type Person = Schemas['StaffMember']

const filters = useFilters('q')
const q = useSettled(() => filters.q)
const staff = usePages(
  () => ({ q: q.value }),
  (query) => api.GET('/staff', { params: { query } }),
)
const everyone = useStaff()
const nameOf = (code: string): string => everyone.data?.find((person) => person.code === code)?.name ?? code
const columns = computed((): Column<Person>[] => [
  { key: 'name', label: t('staff.name') },
  { key: 'code', label: t('staff.code'), text: (row) => row.code },
  { key: 'role', label: t('staff.role'), text: (row) => roleName(row.role) },
  { key: 'supervisor', label: t('staff.supervisor'), text: (row) => nameOf(row.supervisor_code) },
  { key: 'addresses', label: t('staff.addresses') },
  { key: 'actions', label: '', kind: 'actions' },
])
const editing = ref<{ person?: Person }>()
const leaving = ref<{ person: Person; successor: string }>()

function reload(): void {
  staff.query.reload()
  everyone.reload()
}

function tell(moved: Schemas['HandOverResult']): void {
  notify(t('staff.moved', { debtors: moved.debtors_moved, staff: moved.staff_moved }))
}

async function handOver(person: Person, successor_code: string): Promise<void> {
  tell(await got(api.POST('/staff/{id}/hand-over', { ...byId(person.id), body: { successor_code } })))
}
</script>

<template>
  <PageHeader :title="t('nav.staff')" :hint="t('staff.hint')">
    <template v-if="can('receivables:write')" #default>
      <el-button @click="$router.push('/book-imports?kind=staff')">{{ t('receivables.import') }}</el-button>
      <el-button type="primary" @click="editing = {}">{{ t('staff.new') }}</el-button>
    </template>
  </PageHeader>
  <section class="card stack">
    <div class="row filters">
      <SearchBox v-model="filters.q" :label="t('staff.search')" />
    </div>
    <PagedList :pages="staff" :empty="q ? t('noMatch') : t('staff.empty')">
      <DataTable :columns="columns" :rows="staff.items">
        <template #name="{ row }">
          <router-link v-if="!row.left" :to="{ path: '/receivables', query: { owner: row.code } }">
            {{ row.name }}
          </router-link>
          <template v-else>
            {{ row.name }}
            <p class="muted small">
              {{ row.successor_code ? t('staff.leftFor', { name: nameOf(row.successor_code) }) : t('staff.left') }}
            </p>
          </template>
        </template>
        <template #addresses="{ row }">
          <p v-for="kind in addressKinds.filter((one) => row.addresses[one])" :key="kind">
            <span class="muted small">{{ t(`staff.kinds.${kind}`) }}</span>
            {{ kind === 'phone' ? localPhone(row.addresses.phone ?? '') : row.addresses[kind] }}
          </p>
          <p v-if="!Object.keys(row.addresses).length">—</p>
        </template>
        <template v-if="can('receivables:write')" #actions="{ row }">
          <el-button link type="primary" @click="editing = { person: row }">{{ t('edit') }}</el-button>
          <ActionButton
            v-if="row.left"
            :label="t('staff.reinstate')"
            :ask="t('staff.reinstateAsk', { name: row.name })"
            :action="() => got(api.POST('/staff/{id}/reinstate', byId(row.id))).then(tell)"
            link
            type="primary"
            @done="reload"
          />
          <el-button v-else link type="primary" @click="leaving = { person: row, successor: '' }">
            {{ t('staff.handOver') }}
          </el-button>
          <ActionButton
            :label="t('delete')"
            :ask="t('staff.deleteAsk', { name: row.name })"
            :action="() => api.DELETE('/staff/{id}', byId(row.id))"
            link
            type="danger"
            @done="reload"
          />
        </template>
      </DataTable>
    </PagedList>
  </section>
  <StaffDialog v-if="editing" :person="editing.person" @done="reload" @close="editing = undefined" />
  <FormDialog
    v-if="leaving"
    :title="t('staff.handOver')"
    :verb="t('staff.handOver')"
    :submit="() => handOver(leaving!.person, leaving!.successor)"
    @done="reload"
    @close="leaving = undefined"
  >
    <p style="margin-bottom: 16px">{{ t('staff.handOverHint', { name: leaving.person.name }) }}</p>
    <FormField name="successor_code" :label="t('staff.successor')" :hint="t('staff.successorHint')">
      <StaffSelect v-model="leaving.successor" :except="leaving.person.code" />
    </FormField>
  </FormDialog>
</template>
