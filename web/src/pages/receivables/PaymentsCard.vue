<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import PagedList from '@/components/PagedList.vue'
import type { Column } from '@/components/table'
import { usePages } from '@/composables/query'
import { money } from '@/format'
import { t } from '@/i18n'
import { can } from '@/session'
import { isOverpaid } from './books'
import DayPicker from './DayPicker.vue'

type Payment = Schemas['Payment']

const props = defineProps<{ of: Schemas['Receivable'] }>()
const emit = defineEmits<{ changed: [] }>()

const payments = usePages(
  () => ({ id: props.of.id }),
  ({ id, ...query }) => api.GET('/receivables/{id}/payments', { params: { path: { id }, query } }),
)
const amountOf = (payment: Payment): string => money(payment.amount, props.of.currency)
const columns = computed((): Column<Payment>[] => [
  { key: 'date', label: t('receivables.date'), kind: 'tight', text: (row) => row.date ?? t('receivables.fromStart') },
  { key: 'amount', label: t('receivables.amount'), kind: 'number', text: amountOf },
  {
    key: 'reference',
    label: t('receivables.reference'),
    text: (row) => (row.imported ? t('receivables.imported') : row.reference),
  },
  { key: 'actions', label: '', kind: 'actions' },
])
const paying = ref<Schemas['NewPayment']>()
const kind = ref<'pay' | 'refund' | 'bounce'>('pay')
const usualKind = computed(() => (isOverpaid(props.of) ? 'refund' : 'pay'))
const hint = computed(() => {
  if (props.of.credit_note) return t('receivables.useHint')
  return kind.value === 'pay' ? undefined : t(`receivables.${kind.value}Hint`)
})

function record(): void {
  kind.value = usualKind.value
  paying.value = { amount: props.of.state === 'open' ? props.of.open_amount : '' }
}

function bounce(payment: Payment): void {
  kind.value = 'bounce'
  paying.value = { amount: `-${payment.amount}` }
}

function canBounce(payment: Payment): boolean {
  return Number(payment.amount) > 0 && Number(payment.amount) <= Number(props.of.paid)
}

function changed(): void {
  payments.query.reload()
  emit('changed')
}

function remove(payment: Payment): Promise<unknown> {
  const path = { id: props.of.id, payment_id: payment.id }
  return api.DELETE('/receivables/{id}/payments/{payment_id}', { params: { path } })
}
</script>

<template>
  <section class="card stack">
    <div class="row apart">
      <h2>{{ t('receivables.payments') }}</h2>
      <el-button v-if="can('receivables:write')" :type="of.state === 'settled' ? 'default' : 'primary'" @click="record">
        {{ t(`receivables.${usualKind}`) }}
      </el-button>
    </div>
    <PagedList :pages="payments" :empty="t('receivables.noPayments')">
      <DataTable :columns="columns" :rows="payments.items">
        <template #actions="{ row }">
          <el-button v-if="can('receivables:write') && canBounce(row)" link type="primary" @click="bounce(row)">
            {{ t('receivables.bounced') }}
          </el-button>
          <ActionButton
            v-if="can('receivables:write')"
            :label="t('remove')"
            :ask="t('receivables.removeAsk', { amount: amountOf(row) })"
            :action="() => remove(row)"
            link
            type="danger"
            @done="changed"
          />
        </template>
      </DataTable>
    </PagedList>
    <FormDialog
      v-if="paying"
      :title="t(`receivables.${kind}`)"
      :submit="() => api.POST('/receivables/{id}/payments', { ...byId(of.id), body: paying! })"
      @done="changed"
      @close="paying = undefined"
    >
      <FormField name="amount" :label="t('receivables.amount')" :hint="hint">
        <el-input v-model="paying.amount">
          <template #append>{{ of.currency }}</template>
        </el-input>
      </FormField>
      <FormField v-if="!of.credit_note && kind !== 'bounce'" name="overpay">
        <el-checkbox v-model="paying.overpay">{{ t('receivables.overpay') }}</el-checkbox>
      </FormField>
      <FormField name="date" :label="t('receivables.date')">
        <DayPicker v-model="paying.date" :placeholder="t('receivables.today')" />
      </FormField>
      <FormField name="reference" :label="t('receivables.reference')">
        <el-input v-model="paying.reference" :placeholder="t('optional')" />
      </FormField>
    </FormDialog>
  </section>
</template>

<style scoped>
/* The card takes half the page, which leaves no room for two actions side by side. */
section :deep(.actions > div) {
  flex-wrap: wrap;
  row-gap: 4px;
}
</style>
