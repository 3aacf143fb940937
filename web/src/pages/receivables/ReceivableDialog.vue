<script setup lang="ts">
import { reactive, ref } from 'vue'
import { api, byId, got, session, type Schemas } from '@/api/client'
import FoldedFields from '@/components/FoldedFields.vue'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import { edited } from '@/composables/edits'
import { t } from '@/i18n'
import DayPicker from './DayPicker.vue'
import StaffSelect from './StaffSelect.vue'

const props = defineProps<{ receivable?: Schemas['Receivable']; customer?: string }>()
const emit = defineEmits<{ saved: [Schemas['Receivable']] }>()

const old = props.receivable
const before = {
  number: old?.number ?? '',
  customer: old?.customer ?? props.customer ?? '',
  amount: old?.amount ?? '',
  owner: old?.owner ?? '',
  invoice_date: old?.invoice_date ?? '',
  due_date: old?.due_date ?? '',
  instalment: old?.instalment ?? '',
  currency: old?.currency ?? session.value?.merchant?.currency ?? '',
  book: old?.book === 'default' ? '' : (old?.book ?? ''),
}
const form = reactive({ ...before })
const terms = ref('')

async function save(): Promise<void> {
  const call = old
    ? api.PATCH('/receivables/{id}', { ...byId(old.id), body: edited(form, before) })
    : api.POST('/receivables', { body: { ...form, terms: form.due_date ? '' : terms.value } })
  emit('saved', await got(call))
}

function suggest(q: string, show: (choices: { value: string }[]) => void): void {
  got(api.GET('/debtors', { params: { query: { q, limit: 8 } } })).then(
    ({ items }) => show(items.map(({ name }) => ({ value: name }))),
    () => show([]),
  )
}
</script>

<template>
  <FormDialog :title="old ? t('edit') : t('receivables.new')" :submit="save">
    <FormField name="customer" :label="t('receivables.customer')">
      <el-autocomplete
        v-model="form.customer"
        :fetch-suggestions="suggest"
        :trigger-on-focus="false"
        hide-loading
        class="fill"
      />
    </FormField>
    <div class="halves">
      <FormField name="number" :label="t('receivables.number')"><el-input v-model="form.number" /></FormField>
      <FormField name="amount" :label="t('receivables.amount')" :hint="t('receivables.amountHint')">
        <el-input v-model="form.amount" />
      </FormField>
      <FormField name="invoice_date" :label="t('receivables.invoiceDate')">
        <DayPicker v-model="form.invoice_date" :placeholder="t('optional')" />
      </FormField>
      <FormField name="due_date" :label="t('receivables.dueDate')" :hint="t('receivables.dueHint')">
        <DayPicker v-model="form.due_date" />
      </FormField>
    </div>
    <FormField v-if="!old && !form.due_date" name="terms" :label="t('receivables.terms')">
      <el-input v-model="terms" :placeholder="t('receivables.termsExample')" />
    </FormField>
    <FormField name="owner" :label="t('receivables.owner')" :hint="t('receivables.ownerHint')">
      <StaffSelect v-model="form.owner" create />
    </FormField>
    <FoldedFields :title="t('receivables.more')" :names="['instalment', 'currency', 'book']">
      <FormField name="instalment" :label="t('receivables.instalment')">
        <el-input v-model="form.instalment" />
      </FormField>
      <FormField name="currency" :label="t('receivables.currency')"><el-input v-model="form.currency" /></FormField>
      <FormField name="book" :label="t('receivables.book')">
        <el-input v-model="form.book" :placeholder="t('receivables.defaultBook')" />
      </FormField>
    </FoldedFields>
  </FormDialog>
</template>
