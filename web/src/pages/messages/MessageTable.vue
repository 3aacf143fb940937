<script setup lang="ts">
import { computed, ref } from 'vue'
import type { Schemas } from '@/api/client'
import DataTable from '@/components/DataTable.vue'
import PagedList from '@/components/PagedList.vue'
import StateTag from '@/components/StateTag.vue'
import SelectionBar from '@/components/SelectionBar.vue'
import type { Column } from '@/components/table'
import type { Pages } from '@/composables/query'
import type { RowSelection } from '@/composables/selection'
import { time } from '@/format'
import { t, term } from '@/i18n'
import { localPhone } from '@/phones'
import MessageDrawer from './MessageDrawer.vue'
import ResendButton from './ResendButton.vue'

type Message = Schemas['Message']
const props = defineProps<{
  pages: Pages<Message>
  empty: string
  without?: 'phone' | 'campaign'
  selection?: RowSelection
}>()
const emit = defineEmits<{ resent: [] }>()
const opened = ref<Message>()

const columns = computed(() =>
  (
    [
      {
        key: 'phone',
        label: props.pages.items[0]?.staff ? t('messages.about') : t('phone'),
        kind: 'tight',
        text: (row) => localPhone(row.phone) || t('messages.erased'),
      },
      { key: 'at', label: t('when'), kind: 'tight', text: (row) => time(row.at) },
      { key: 'text', label: t('messages.text') },
      { key: 'state', label: t('status') },
      { key: 'actions', label: '', kind: 'actions' },
    ] as Column<Message>[]
  ).filter(({ key }) => key !== props.without),
)

/** What an event is about, or the first line of a notification. The drawer has the whole. */
function gist(text: string): string | undefined {
  const type = /^\{.*"type":"([^"]+)"\}$/.exec(text)?.[1]
  if (!type) return text.split('\n', 1)[0]
  return term('event', type.startsWith('receivables.') ? 'receivables' : type.replace('.', '_'))
}

function resent(): void {
  props.pages.query.reload()
  emit('resent')
}
</script>

<template>
  <PagedList :pages="pages" :empty="empty">
    <SelectionBar v-if="selection" :selection="selection" :rows="pages.items" />
    <DataTable :columns="columns" :rows="pages.items" :selection="selection">
      <template #text="{ row }">
        <p>{{ (row.staff ? gist(row.text) : row.text) || '—' }}</p>
        <router-link
          v-if="row.campaign_id && without !== 'campaign'"
          :to="`/campaigns/${row.campaign_id}`"
          class="small"
        >
          {{ row.campaign_name }}
        </router-link>
        <span v-if="row.test" class="muted small">{{ t('campaigns.test') }}</span>
      </template>
      <template #state="{ row }">
        <StateTag :state="row.state" />
        <p class="muted small why">
          {{ row.reason ? term('reason', row.reason) : row.state === 'undelivered' ? row.code : '' }}
        </p>
      </template>
      <template #actions="{ row }">
        <ResendButton :message="row" link type="primary" @done="resent" />
        <el-button link type="primary" @click="opened = row">{{ t('details') }}</el-button>
      </template>
    </DataTable>
  </PagedList>
  <MessageDrawer v-if="opened" :id="opened.id" @close="opened = undefined" @resent="resent" />
</template>

<style scoped>
.why {
  width: max-content;
  max-width: 12em;
}
</style>
