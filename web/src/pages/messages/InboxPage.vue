<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, got, type Schemas } from '@/api/client'
import { all, nameIn } from '@/api/lists'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import type { Column } from '@/components/table'
import { phoneFilter, useFilters } from '@/composables/filters'
import { usePages, useQuery } from '@/composables/query'
import { time } from '@/format'
import { t } from '@/i18n'
import ConsentRecordDialog from '@/pages/customers/ConsentRecordDialog.vue'
import { localPhone } from '@/phones'
import { can } from '@/session'

const admin = can('platform:administer')
const filters = useFilters('phone', 'unclear')
const phone = ref(filters.phone ?? '')
const channels = useQuery(() => all(admin ? '/admin/channels' : '/channels'))
const replies = usePages(
  () => (admin ? {} : { ...phoneFilter(filters.phone), unclear: Boolean(filters.unclear) }),
  (query) => api.GET(admin ? '/admin/replies' : '/replies', { params: { query } }),
)
const columns = computed((): Column<Schemas['Reply']>[] => [
  { key: 'phone', label: t('phone'), kind: 'tight', text: (row) => localPhone(row.phone) },
  { key: 'text', label: t('messages.text') },
  { key: 'channel', label: t('channels.one'), text: (row) => nameIn(channels.data, row.channel_id) },
  { key: 'at', label: t('when'), kind: 'tight', text: (row) => time(row.received_at) },
  { key: 'actions', label: '', kind: 'actions' },
])
const waiting = useQuery(async () =>
  admin ? 0 : (await got(api.GET('/replies', { params: { query: { unclear: true, total: true, limit: 1 } } }))).total,
)
const recordOf = ref<string>()

function reload(): void {
  replies.query.reload()
  waiting.reload()
}
</script>

<template>
  <PageHeader :title="t('nav.inbox')" :hint="admin ? t('inbox.adminHint') : t('inbox.hint')" />
  <el-alert
    v-if="waiting.data"
    type="warning"
    :title="t('inbox.waiting', { n: waiting.data })"
    :closable="false"
    show-icon
  />
  <section class="card stack">
    <div v-if="!admin" class="row filters">
      <el-input
        v-model="phone"
        :placeholder="t('phoneOrDigits')"
        :aria-label="t('phoneOrDigits')"
        clearable
        @change="filters.phone = phone"
      />
      <el-checkbox :model-value="Boolean(filters.unclear)" @change="filters.unclear = $event ? 'true' : undefined">
        {{ t('inbox.onlyWaiting') }}
      </el-checkbox>
    </div>
    <PagedList :pages="replies" :empty="filters.phone || filters.unclear ? t('noMatch') : t('inbox.empty')">
      <DataTable :columns="columns" :rows="replies.items">
        <template #text="{ row }">
          <div class="row">
            <p style="white-space: pre-wrap">{{ row.text }}</p>
            <el-tag v-if="row.opt_out" type="danger" size="small" disable-transitions>{{ t('inbox.optOut') }}</el-tag>
            <el-tag v-if="row.unclear" type="warning" size="small" disable-transitions>{{ t('inbox.unclear') }}</el-tag>
          </div>
          <p v-if="row.sender === 'possible'" class="muted">{{ t('inbox.possible') }}</p>
          <p v-else-if="row.sender === 'hidden' && row.unclear" class="muted">{{ t('inbox.hidden') }}</p>
        </template>
        <template #actions="{ row }">
          <template v-if="row.unclear && can('customers:write')">
            <ActionButton
              v-for="optOut in row.sender === 'hidden' ? [false] : [true, false]"
              :key="String(optOut)"
              link
              :type="optOut ? 'danger' : 'primary'"
              :label="optOut ? t('inbox.settleOut') : row.sender ? t('inbox.dismiss') : t('inbox.settleIn')"
              :action="() => api.POST('/replies/{id}/settle', { ...byId(row.id), body: { opt_out: optOut } })"
              @done="reload"
            />
          </template>
          <el-button
            v-if="!admin && can('phones:read') && row.sender !== 'hidden' && row.phone.startsWith('+')"
            link
            type="primary"
            @click="recordOf = row.phone"
          >
            {{ t('record.title') }}
          </el-button>
        </template>
      </DataTable>
    </PagedList>
  </section>
  <ConsentRecordDialog v-if="recordOf" :phone="recordOf" @close="recordOf = undefined" />
</template>
