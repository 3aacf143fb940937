<script setup lang="ts">
import { ref } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import FactList from '@/components/FactList.vue'
import LoadedData from '@/components/LoadedData.vue'
import { useQuery, type Query } from '@/composables/query'
import { joined, time } from '@/format'
import { t, term } from '@/i18n'
import { can } from '@/session'
import ConsentDialog from './ConsentDialog.vue'

type Entry = Schemas['BlacklistEntry']
const props = defineProps<{ customer: Schemas['Customer']; entry: Query<Entry | null> }>()
const emit = defineEmits<{ changed: [] }>()

const unclear = useQuery(() =>
  got(api.GET('/replies', { params: { query: { customer_id: props.customer.id, unclear: true, limit: 1 } } })),
)
const tones = { given: 'success', refused: 'warning', unrecorded: 'info' } as const
const recording = ref(false)

function title({ scope, rests_until }: Entry): string {
  return rests_until ? t('blacklist.resting', { at: time(rests_until) }) : t(`blacklist.${scope}Blocked`)
}

function describe({ source, created_at, reason }: Entry): string {
  return joined([source === 'erased' ? '' : time(created_at), term('source', source), reason].filter(Boolean))
}
</script>

<template>
  <section class="card stack">
    <h2>{{ t('customers.consent') }}</h2>
    <LoadedData v-slot="{ data }" :query="entry">
      <el-alert
        v-if="data"
        type="warning"
        :title="title(data)"
        :description="describe(data)"
        :closable="false"
        show-icon
      />
    </LoadedData>
    <el-alert v-if="unclear.data?.items.length" type="warning" :closable="false" show-icon>
      <router-link to="/inbox?unclear=true">{{ t('inbox.held') }}</router-link>
    </el-alert>
    <el-alert
      v-if="!customer.consent.opted_out"
      :type="tones[customer.consent.status]"
      :title="t(`consent.${customer.consent.status}`)"
      :closable="false"
      show-icon
    />
    <FactList
      v-if="!customer.consent.opted_out && customer.consent.status !== 'unrecorded'"
      :facts="[
        [t('consent.how'), term('source', customer.consent.source)],
        [t('consent.when'), time(customer.consent.at)],
      ]"
    />
    <div v-if="can('customers:write')">
      <el-button @click="recording = true">{{ t('consent.record') }}</el-button>
    </div>
    <ConsentDialog v-if="recording" :customer="customer" @done="emit('changed')" @close="recording = false" />
  </section>
</template>
