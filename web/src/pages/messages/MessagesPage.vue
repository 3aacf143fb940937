<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, got } from '@/api/client'
import { all } from '@/api/lists'
import ExportMenu from '@/components/ExportMenu.vue'
import NamedSelect from '@/components/NamedSelect.vue'
import PageHeader from '@/components/PageHeader.vue'
import TimePicker from '@/components/TimePicker.vue'
import { phoneFilter, useFilters } from '@/composables/filters'
import { usePages, useQuery, useSettled } from '@/composables/query'
import { useSelection } from '@/composables/selection'
import { t } from '@/i18n'
import { can } from '@/session'
import { messageStates, type MessageState } from '@/states'
import MessageTable from './MessageTable.vue'

const filters = useFilters('state', 'phone', 'campaign_id', 'channel_id', 'from', 'to', 'text', 'staff')
const phone = ref(filters.phone ?? '')
const text = ref(filters.text ?? '')
const narrowed = computed(() => Boolean(filters.phone || filters.campaign_id))
const tabs = ['all', 'failed', 'undelivered', 'unknown', 'staff'] as const
const tab = computed(() => (filters.staff ? 'staff' : (tabs.find((name) => name === filters.state) ?? 'all')))

function turnTo(name: string): void {
  const staff = name === 'staff'
  // Notifications and SMS share no campaign and no channel.
  if (staff !== Boolean(filters.staff)) Object.assign(filters, { campaign_id: undefined, channel_id: undefined })
  filters.staff = staff ? 'true' : undefined
  filters.state = staff || name === 'all' ? undefined : name
}

const channels = useQuery(async () => {
  const ofStaff = Boolean(filters.staff)
  return (await all('/channels')).filter(({ staff }) => staff === ofStaff)
})
const campaignName = ref('')
const settledName = useSettled(() => campaignName.value)
const campaigns = useQuery(
  async () => (await got(api.GET('/campaigns', { params: { query: { name: settledName.value, limit: 30 } } }))).items,
)
const chosenCampaign = useQuery(
  async () => filters.campaign_id && (await got(api.GET('/campaigns/{id}', byId(filters.campaign_id)))).name,
)
const filter = computed(() => ({
  ...filters,
  phone: undefined,
  ...phoneFilter(filters.phone),
  state: filters.state as MessageState | undefined,
  staff: Boolean(filters.staff),
  text: narrowed.value ? filters.text : undefined,
}))
const messages = usePages(
  () => filter.value,
  (query) => api.GET('/messages', { params: { query } }),
)
const selection = useSelection()
const exports = computed(() => can('data:export', 'phones:read'))
const empty = computed(() => {
  const { state, ...others } = { ...filters, staff: undefined }
  return Object.values(others).some(Boolean) || (state && state !== tab.value)
    ? t('noMatch')
    : t(`messages.${tab.value}Empty`)
})
</script>

<template>
  <PageHeader :title="t('nav.messages')" :hint="t(`messages.${tab}Hint`)">
    <ExportMenu v-if="exports" path="/messages/export" :query="filter" :selection="selection" />
  </PageHeader>
  <section class="card stack">
    <el-tabs :model-value="tab" @tab-click="turnTo(String($event.paneName))">
      <el-tab-pane v-for="name in tabs" :key="name" :name="name" :label="t(`messages.${name}`)" />
    </el-tabs>
    <div class="filters grid">
      <el-input
        v-model="phone"
        :placeholder="t('phoneOrDigits')"
        :aria-label="t('phone')"
        clearable
        @change="filters.phone = phone"
      />
      <el-select
        v-if="!filters.staff"
        v-model="filters.campaign_id"
        :placeholder="t('campaigns.one')"
        :aria-label="t('campaigns.one')"
        :filter-method="(typed: string) => (campaignName = typed)"
        filterable
        clearable
      >
        <el-option v-for="campaign in campaigns.data" :key="campaign.id" :value="campaign.id" :label="campaign.name" />
        <template #label>{{ chosenCampaign.data }}</template>
      </el-select>
      <el-select v-model="filters.state" :placeholder="t('status')" :aria-label="t('status')" clearable>
        <el-option v-for="state in messageStates" :key="state" :value="state" :label="t(`state.${state}`)" />
      </el-select>
      <NamedSelect
        v-model="filters.channel_id"
        :from="channels"
        :placeholder="t('channels.one')"
        :aria-label="t('channels.one')"
      />
      <TimePicker v-model="filters.from" :placeholder="t('messages.from')" />
      <TimePicker v-model="filters.to" :placeholder="t('messages.to')" />
      <el-input
        v-if="can('phones:read')"
        v-model="text"
        class="long"
        :disabled="!narrowed"
        :placeholder="narrowed ? t('messages.textSearch') : t('messages.textNeeds')"
        :aria-label="t('messages.textSearch')"
        clearable
        @change="filters.text = text"
      />
    </div>
    <MessageTable :pages="messages" :empty="empty" :selection="exports ? selection : undefined" />
  </section>
</template>

<style scoped>
.grid {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(max(140px, 22%), 1fr));
  gap: 8px;
}
.grid > * {
  max-width: none;
}
.long {
  grid-column: span 2;
}
.el-tabs {
  margin: -8px 0 -14px;
}
@media (width < 720px) {
  .el-tabs :deep(.el-tabs__item) {
    padding: 0 10px;
  }
}
</style>
