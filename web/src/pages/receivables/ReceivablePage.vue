<script setup lang="ts">
import { ref } from 'vue'
import { api, byId, got, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import FactList from '@/components/FactList.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import LoadedData from '@/components/LoadedData.vue'
import PageHeader from '@/components/PageHeader.vue'
import { useQuery } from '@/composables/query'
import { money } from '@/format'
import { t } from '@/i18n'
import { can } from '@/session'
import ChaseTimeline from '../chasing/ChaseTimeline.vue'
import { assignee, bookName } from './books'
import DayPicker from './DayPicker.vue'
import PaymentsCard from './PaymentsCard.vue'
import ReceivableDialog from './ReceivableDialog.vue'
import ReceivableTags from './ReceivableTags.vue'

const props = defineProps<{ id: string }>()
const receivable = useQuery(() => got(api.GET('/receivables/{id}', byId(props.id))))
const editing = ref(false)
const settling = ref<Schemas['Settlement']>()
const changes = ref(0)

function changed(): void {
  receivable.reload()
  changes.value++
}

function facts(of: Schemas['Receivable']): [string, string | undefined][] {
  return [
    [t('receivables.owner'), assignee(of)],
    [t('receivables.amount'), money(of.amount, of.currency)],
    [t('receivables.paid'), money(of.paid, of.currency)],
    [t('receivables.openAmount'), money(of.open_amount, of.currency)],
    [t('receivables.invoiceDate'), of.invoice_date],
    [t('receivables.dueDate'), of.due_date],
    [t('receivables.settledDate'), of.settled_date],
    [t('receivables.instalment'), of.instalment],
    [t('receivables.book'), bookName(of.book)],
  ]
}
</script>

<template>
  <LoadedData v-slot="{ data }" :query="receivable">
    <PageHeader :title="data.number" back="/receivables">
      <template #badge><ReceivableTags :of="data" /></template>
      <template v-if="can('receivables:write')" #default>
        <el-button @click="editing = true">{{ t('edit') }}</el-button>
        <ActionButton
          :label="data.disputed ? t('receivables.undispute') : t('receivables.dispute')"
          :action="() => api.PATCH('/receivables/{id}', { ...byId(id), body: { disputed: !data.disputed } })"
          @done="changed"
        />
        <ActionButton
          v-if="data.closed_date"
          :label="t('receivables.reopen')"
          :action="() => api.POST('/receivables/{id}/reopen', byId(id))"
          @done="changed"
        />
        <el-button v-else-if="data.state !== 'settled'" @click="settling = {}">{{ t('receivables.settle') }}</el-button>
        <ActionButton
          :label="t('delete')"
          :ask="t('deleteAsk', { name: data.number })"
          :action="() => api.DELETE('/receivables/{id}', byId(id))"
          type="danger"
          plain
          @done="$router.push('/receivables')"
        />
      </template>
    </PageHeader>
    <div class="halves">
      <section class="card stack">
        <h2>
          <router-link :to="`/receivables?debtor_id=${data.debtor_id}`">{{ data.customer }}</router-link>
        </h2>
        <FactList :facts="facts(data)" />
      </section>
      <PaymentsCard :of="data" @changed="changed" />
    </div>
    <ChaseTimeline :id="id" :key="changes" />
    <ReceivableDialog v-if="editing" :receivable="data" @saved="changed" @close="editing = false" />
    <FormDialog
      v-if="settling"
      :title="t('receivables.settle')"
      :verb="t('receivables.settle')"
      :submit="() => api.POST('/receivables/{id}/settle', { ...byId(id), body: settling })"
      @done="changed"
      @close="settling = undefined"
    >
      <FormField name="date" :label="t('receivables.date')" :hint="t('receivables.settleHint')">
        <DayPicker v-model="settling.date" :placeholder="t('receivables.today')" />
      </FormField>
    </FormDialog>
  </LoadedData>
</template>
