<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import DataTable from '@/components/DataTable.vue'
import PagedList from '@/components/PagedList.vue'
import StateTag from '@/components/StateTag.vue'
import type { Column } from '@/components/table'
import type { Pages } from '@/composables/query'
import { time } from '@/format'
import { t, term } from '@/i18n'
import { localPhone } from '@/phones'

defineProps<{ pages: Pages<Schemas['Message']>; empty: string; withCampaign?: boolean }>()

const columns = computed((): Column<Schemas['Message']>[] => [
  { key: 'phone', label: t('phone'), kind: 'tight', text: (row) => localPhone(row.phone) || t('messages.erased') },
  { key: 'at', label: t('when'), kind: 'tight', text: (row) => time(row.at) },
  { key: 'text', label: t('messages.text') },
  { key: 'state', label: t('status'), kind: 'tight' },
])
</script>

<template>
  <PagedList :pages="pages" :empty="empty">
    <DataTable :columns="columns" :rows="pages.items">
      <template #text="{ row }">
        <p>{{ row.text || '—' }}</p>
        <router-link v-if="withCampaign && row.campaign_id" :to="`/campaigns/${row.campaign_id}`" class="small">
          {{ row.campaign_name }}
        </router-link>
      </template>
      <template #state="{ row }">
        <StateTag :state="row.state" />
        <p class="muted small">
          {{ row.reason ? term('reason', row.reason) : row.state === 'undelivered' ? row.code : '' }}
        </p>
      </template>
    </DataTable>
  </PagedList>
</template>
