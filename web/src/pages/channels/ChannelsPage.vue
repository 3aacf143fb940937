<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, got } from '@/api/client'
import { all } from '@/api/lists'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import EmptyNote from '@/components/EmptyNote.vue'
import LoadedData from '@/components/LoadedData.vue'
import PageHeader from '@/components/PageHeader.vue'
import ErrorNote from '@/components/ErrorNote.vue'
import SecretDialog from '@/components/SecretDialog.vue'
import type { Column } from '@/components/table'
import { attempt } from '@/composables/actions'
import { useQuery } from '@/composables/query'
import { count, isZero, joined, money } from '@/format'
import { t } from '@/i18n'
import { can } from '@/session'
import ChannelDialog from './ChannelDialog.vue'
import ChannelHealth from './ChannelHealth.vue'
import ChannelTestDialog from './ChannelTestDialog.vue'
import GrantsDialog from './GrantsDialog.vue'
import { root, inLanguage, type Channel, type Kind } from './channel'

const admin = can('platform:administer')
const manages = (channel: Channel): boolean => admin || (can('channels:write') && !channel.platform)

const channels = useQuery(() => all(`${root()}/channels`))
// Read once: a new list would clear an open form.
const kindsPath = `${root()}/channel-kinds` as const
const kinds = useQuery(async () => (await got(api.GET(kindsPath))).items)
const kindOf = (channel: Channel): Kind | undefined => kinds.data?.find(({ name }) => name === channel.kind)

const groups = computed(() =>
  (['sms', 'staff'] as const)
    .map((name) => ({ name, rows: channels.data?.filter(({ staff }) => staff === (name === 'staff')) ?? [] }))
    .filter(({ rows }) => rows.length > 0),
)
const columns = computed((): Column<Channel>[] => [
  { key: 'name', label: t('name') },
  { key: 'health', label: t('status') },
  { key: 'priority', label: t('channels.priority'), kind: 'number' },
  {
    key: 'price',
    label: t('channels.price'),
    kind: 'number',
    text: (row) => (isZero(row.price) && !row.platform ? '' : money(row.price, row.currency)),
  },
  { key: 'enabled', label: t('channels.enabled'), kind: 'tight' },
  { key: 'actions', label: '', kind: 'actions' },
])
const editing = ref<{ channel?: Channel }>()
const testing = ref<Channel>()
const granting = ref<Channel>()
const callback = ref<string>()

async function toggle({ id, enabled }: Channel): Promise<void> {
  await attempt(() => api.PATCH(`${root()}/channels/{id}`, { ...byId(id), body: { enabled: !enabled } }))
  channels.reload()
}
</script>

<template>
  <PageHeader :title="t('nav.channels')" :hint="admin ? t('channels.adminHint') : t('channels.hint')">
    <el-button v-if="admin || can('channels:write')" type="primary" @click="editing = {}">
      {{ t('channels.new') }}
    </el-button>
  </PageHeader>
  <ErrorNote v-if="kinds.error" :error="kinds.error" :retry="kinds.reload" />
  <LoadedData :query="channels">
    <section v-if="!groups.length" class="card">
      <EmptyNote :text="admin ? t('channels.adminEmpty') : t('channels.empty')" />
    </section>
    <section v-for="{ name, rows } in groups" :key="name" class="card">
      <h2>{{ t(`channels.${name}`) }}</h2>
      <DataTable :columns="columns.filter(({ key }) => name === 'sms' || key !== 'price')" :rows="rows">
        <template #name="{ row }">
          {{ row.name }}
          <el-tag v-if="row.platform && !admin" size="small" disable-transitions>{{ t('channels.platform') }}</el-tag>
          <p class="muted small">
            {{
              [inLanguage(kindOf(row)?.title) ?? row.kind, row.host, joined(row.countries)].filter(Boolean).join(' · ')
            }}
          </p>
        </template>
        <template #health="{ row }"><ChannelHealth :channel="row" /></template>
        <template #priority="{ row }">
          {{ count(row.priority) }}
          <p v-if="row.weight" class="muted small">{{ t('channels.weighted', { n: row.weight }) }}</p>
        </template>
        <template #enabled="{ row }">
          <el-switch
            :model-value="row.enabled"
            :disabled="!manages(row)"
            :aria-label="`${t('channels.enabled')} ${row.name}`"
            size="small"
            @change="toggle(row)"
          />
        </template>
        <template #actions="{ row }">
          <template v-if="manages(row)">
            <el-button v-if="admin && !row.staff && !row.sandbox" link type="primary" @click="granting = row">
              {{ t('channels.grants') }}
            </el-button>
            <el-button v-if="row.callback_url" link type="primary" @click="callback = row.callback_url">
              {{ t('channels.callback') }}
            </el-button>
            <el-button link type="primary" @click="testing = row">{{ t('probe.test') }}</el-button>
            <el-button link type="primary" @click="editing = { channel: row }">{{ t('edit') }}</el-button>
            <ActionButton
              link
              type="danger"
              :label="t('delete')"
              :ask="t(row.linked ? 'channels.deleteLinkedAsk' : 'channels.deleteAsk', { name: row.name })"
              :action="() => api.DELETE(`${root()}/channels/{id}`, byId(row.id))"
              @done="channels.reload"
            />
          </template>
          <router-link v-else-if="row.platform" to="/wallet">{{ t('channels.platformNote') }}</router-link>
        </template>
      </DataTable>
    </section>
  </LoadedData>
  <template v-if="kinds.data">
    <ChannelDialog
      v-if="editing"
      :kinds="kinds.data"
      :channel="editing.channel"
      @done="channels.reload"
      @close="editing = undefined"
    />
    <ChannelTestDialog
      v-if="testing"
      :channel="testing"
      :address="kindOf(testing)?.address"
      @done="channels.reload"
      @close="testing = undefined"
    />
  </template>
  <GrantsDialog v-if="granting" :channel="granting" @close="granting = undefined" />
  <SecretDialog
    v-if="callback"
    :title="t('channels.callback')"
    :hint="t('channels.callbackHint')"
    :secret="callback"
    @close="callback = undefined"
  />
</template>
