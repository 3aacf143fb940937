<script setup lang="ts">
import { ref } from 'vue'
import { api, byId, got } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import FactList from '@/components/FactList.vue'
import LoadedData from '@/components/LoadedData.vue'
import PageHeader from '@/components/PageHeader.vue'
import { usePages, useQuery } from '@/composables/query'
import { time } from '@/format'
import { t } from '@/i18n'
import ArchivedMessageTable from '@/pages/archive/ArchivedMessageTable.vue'
import AttachedAssets from '@/pages/assets/AttachedAssets.vue'
import MessageTable from '@/pages/messages/MessageTable.vue'
import { localPhone } from '@/phones'
import { can } from '@/session'
import BlockDialog from './BlockDialog.vue'
import ConsentCard from './ConsentCard.vue'
import ConsentRecord from './ConsentRecord.vue'
import CustomerDialog from './CustomerDialog.vue'
import TagList from './TagList.vue'

const props = defineProps<{ id: string }>()
const customer = useQuery(() => got(api.GET('/customers/{id}', byId(props.id))))
const blocked = useQuery(
  async () => (await got(api.GET('/blacklist', { params: { query: { customer_id: props.id } } }))).items[0] ?? null,
)
const ofCustomer = (): { customer_id: string } => ({ customer_id: props.id })
const messages = usePages(ofCustomer, (query) => api.GET('/messages', { params: { query } }))
const archived = usePages(ofCustomer, (query) => api.GET('/archive/messages', { params: { query } }))
const editing = ref(false)
const blocking = ref(false)
const changes = ref(0)

function reload(): void {
  customer.reload()
  blocked.reload()
  changes.value++
}
</script>

<template>
  <LoadedData v-slot="{ data }" :query="customer">
    <PageHeader
      :title="data.name || localPhone(data.phone)"
      :hint="data.name && localPhone(data.phone)"
      back="/customers"
    >
      <template v-if="can('customers:write')">
        <ActionButton
          type="danger"
          plain
          :label="t('customers.erase')"
          :ask="t('customers.eraseAsk')"
          :action="() => api.DELETE('/customers/{id}', byId(id))"
          @done="$router.replace('/customers')"
        />
        <el-button v-if="blocked.data === null || blocked.data?.rests_until" @click="blocking = true">
          {{ t('blacklist.add') }}
        </el-button>
        <el-button type="primary" @click="editing = true">{{ t('edit') }}</el-button>
      </template>
    </PageHeader>
    <div class="halves">
      <section class="card stack">
        <h2>{{ t('nav.attributes') }}</h2>
        <TagList v-if="data.tags.length" :tags="data.tags" />
        <FactList
          :facts="[
            ...Object.entries(data.attributes).map(([key, value]): [string, string] => [key, String(value)]),
            [t('changed'), time(data.updated_at)],
          ]"
        />
      </section>
      <ConsentCard :customer="data" :entry="blocked" @changed="reload" />
    </div>
    <section class="card stack">
      <h2>{{ t('customers.history') }}</h2>
      <MessageTable
        :pages="messages"
        :empty="archived.items.length ? t('record.onlyArchived') : t('customers.noHistory')"
        without="phone"
      />
    </section>
    <section v-if="archived.items.length || archived.query.error" class="card stack">
      <h2>{{ t('record.archived') }}</h2>
      <ArchivedMessageTable :pages="archived" :empty="t('nothingYet')" with-campaign />
    </section>
    <section class="card stack">
      <h2>{{ t('record.title') }}</h2>
      <ConsentRecord :key="changes" :of="ofCustomer()" />
    </section>
    <AttachedAssets :id="id" to="customers" />
    <CustomerDialog v-if="editing" :customer="data" @saved="reload" @close="editing = false" />
    <BlockDialog v-if="blocking" :phone="data.phone" @done="reload" @close="blocking = false" />
  </LoadedData>
</template>
