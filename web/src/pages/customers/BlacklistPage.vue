<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import ExportMenu from '@/components/ExportMenu.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import type { Column } from '@/components/table'
import { phoneFilter } from '@/composables/filters'
import { usePages } from '@/composables/query'
import { joined, time } from '@/format'
import { t, term } from '@/i18n'
import { localPhone } from '@/phones'
import { can } from '@/session'
import BlacklistImportDialog from './BlacklistImportDialog.vue'
import BlockDialog from './BlockDialog.vue'
import ConsentRecordDialog from './ConsentRecordDialog.vue'

const typed = ref('')
const phone = ref('')
const entries = usePages(
  () => phoneFilter(phone.value),
  (query) => api.GET('/blacklist', { params: { query } }),
)
const columns = computed((): Column<Schemas['BlacklistEntry']>[] => [
  { key: 'phone', label: t('phone'), kind: 'tight', text: (row) => localPhone(row.phone) },
  { key: 'scope', label: t('blacklist.scope'), text: (row) => t(`blacklist.${row.scope}`) },
  { key: 'reason', label: t('why'), text: (row) => row.reason },
  { key: 'source', label: t('blacklist.source'), text: (row) => term('source', row.source) },
  { key: 'at', label: t('when'), kind: 'tight', text: (row) => time(row.source === 'erased' ? null : row.created_at) },
  {
    key: 'until',
    label: t('blacklist.until'),
    text: (row) => (row.rests_until ? t('blacklist.rests', { at: time(row.rests_until) }) : t('blacklist.forGood')),
  },
  { key: 'actions', label: '', kind: 'actions' },
])
const dialog = ref<'add' | 'import'>()
const recordOf = ref<string>()
const imported = ref<Schemas['BlacklistImport']>()

function summary({ added, already, skipped, rejected }: Schemas['BlacklistImport']): string {
  return t('blacklist.imported', { added, already, skipped, rejected })
}
</script>

<template>
  <PageHeader :title="t('nav.blacklist')" :hint="t('blacklist.hint')">
    <ExportMenu path="/blacklist/export" :query="phoneFilter(phone)" />
    <template v-if="can('customers:write')">
      <el-button @click="dialog = 'import'">{{ t('blacklist.import') }}</el-button>
      <el-button type="primary" @click="dialog = 'add'">{{ t('blacklist.add') }}</el-button>
    </template>
  </PageHeader>
  <el-alert
    v-if="imported"
    :type="imported.rejected ? 'warning' : 'success'"
    :title="summary(imported)"
    show-icon
    @close="imported = undefined"
  >
    <template #default>
      <p v-if="imported.encoding">{{ t('imports.readAs', { encoding: imported.encoding }) }}</p>
      <p v-if="imported.hidden_rows">{{ t('imports.hiddenLeftOut', { n: imported.hidden_rows }) }}</p>
      <p v-if="imported.remembered">
        {{ t('imports.rememberedColumns', { columns: joined(Object.values(imported.remembered)) }) }}
      </p>
      <div style="max-height: 10em; overflow: auto">
        <p v-for="row in imported.rejects" :key="row.line">{{ t('imports.line') }} {{ row.line }}: {{ row.reason }}</p>
      </div>
    </template>
  </el-alert>
  <section class="card stack">
    <div class="row filters">
      <el-input
        v-model="typed"
        :placeholder="t('phoneOrDigits')"
        :aria-label="t('phoneOrDigits')"
        clearable
        @change="phone = typed"
      />
    </div>
    <PagedList :pages="entries" :empty="phone ? t('noMatch') : t('blacklist.empty')">
      <DataTable :columns="columns" :rows="entries.items">
        <template #actions="{ row }">
          <el-button v-if="can('phones:read')" link type="primary" @click="recordOf = row.phone">
            {{ t('record.title') }}
          </el-button>
          <ActionButton
            v-if="can('customers:write')"
            link
            type="danger"
            :label="t('remove')"
            :ask="t(row.rests_until ? 'blacklist.endRestAsk' : 'blacklist.removeAsk', { phone: localPhone(row.phone) })"
            :action="() => api.DELETE('/blacklist/{phone}', { params: { path: { phone: row.phone } } })"
            @done="entries.query.reload"
          />
        </template>
      </DataTable>
    </PagedList>
  </section>
  <ConsentRecordDialog v-if="recordOf" :phone="recordOf" @close="recordOf = undefined" />
  <BlockDialog v-if="dialog === 'add'" @done="entries.query.reload" @close="dialog = undefined" />
  <BlacklistImportDialog
    v-if="dialog === 'import'"
    @imported="imported = $event"
    @done="entries.query.reload"
    @close="dialog = undefined"
  />
</template>
