<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, got } from '@/api/client'
import ExportMenu from '@/components/ExportMenu.vue'
import TimePicker from '@/components/TimePicker.vue'
import { phoneFilter, useFilters } from '@/composables/filters'
import { usePages, useQuery, useSettled } from '@/composables/query'
import { t } from '@/i18n'
import { can } from '@/session'
import { messageStates, type MessageState } from '@/states'
import ArchivedMessageTable from './ArchivedMessageTable.vue'

const filters = useFilters('phone', 'campaign_id', 'state', 'from', 'to')
const phone = ref(filters.phone ?? '')
const campaignName = ref('')
const settledName = useSettled(() => campaignName.value)
const campaigns = useQuery(() =>
  got(api.GET('/archive/campaigns', { params: { query: { name: settledName.value, limit: 30 } } })),
)
const chosenCampaign = useQuery(
  async () => filters.campaign_id && (await got(api.GET('/campaigns/{id}', byId(filters.campaign_id)))).name,
)
const filter = computed(() => ({
  ...filters,
  phone: undefined,
  ...phoneFilter(filters.phone),
  state: filters.state as MessageState | undefined,
}))
const messages = usePages(
  () => filter.value,
  (query) => api.GET('/archive/messages', { params: { query } }),
)
const states = messageStates.filter((state) => state !== 'pending' && state !== 'sending')
const empty = computed(() => (Object.values(filters).some(Boolean) ? t('noMatch') : t('archive.noMessages')))
</script>

<template>
  <div class="filters grid">
    <el-input
      v-model="phone"
      :placeholder="t('phoneOrDigits')"
      :aria-label="t('phone')"
      clearable
      @change="filters.phone = phone"
    />
    <el-select
      v-model="filters.campaign_id"
      :placeholder="t('campaigns.one')"
      :aria-label="t('campaigns.one')"
      :filter-method="(typed: string) => (campaignName = typed)"
      filterable
      clearable
    >
      <el-option v-for="one in campaigns.data?.items" :key="one.id" :value="one.id" :label="one.name" />
      <template #label>{{ chosenCampaign.data }}</template>
    </el-select>
    <el-select v-model="filters.state" :placeholder="t('status')" :aria-label="t('status')" clearable>
      <el-option v-for="state in states" :key="state" :value="state" :label="t(`state.${state}`)" />
    </el-select>
    <TimePicker v-model="filters.from" :placeholder="t('messages.from')" />
    <TimePicker v-model="filters.to" :placeholder="t('messages.to')" />
    <div><ExportMenu v-if="can('phones:read')" path="/archive/messages/export" :query="filter" /></div>
  </div>
  <ArchivedMessageTable :pages="messages" :empty="empty" with-campaign />
</template>

<style scoped>
.grid {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(max(140px, 18%), 1fr));
  gap: 8px;
}
.grid > * {
  max-width: none;
}
</style>
