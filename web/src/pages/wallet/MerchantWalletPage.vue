<script setup lang="ts">
import { ref } from 'vue'
import { api, byId, got, type Schemas } from '@/api/client'
import { all, nameIn } from '@/api/lists'
import FormDialog from '@/components/FormDialog.vue'
import FormField from '@/components/FormField.vue'
import LoadedData from '@/components/LoadedData.vue'
import NumberBox from '@/components/NumberBox.vue'
import PageHeader from '@/components/PageHeader.vue'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import WalletFigures from './WalletFigures.vue'
import WalletStatement from './WalletStatement.vue'

const props = defineProps<{ id: string }>()

const merchants = useQuery(() => all('/admin/merchants'))
const wallet = useQuery(() => got(api.GET('/admin/merchants/{id}/wallet', byId(props.id))))
const topUp = ref<Schemas['TopUp']>()
const quota = ref<Schemas['Quota']>()

async function addMoney(): Promise<void> {
  if (!topUp.value) return
  const { amount, reference, note } = topUp.value
  const body = { amount: amount.trim(), reference: reference.trim(), note }
  await api.POST('/admin/merchants/{id}/top-ups', { ...byId(props.id), body })
}

async function setQuota(): Promise<void> {
  if (!quota.value || quota.value.daily_quota === wallet.data?.daily_quota) return
  await api.PUT('/admin/merchants/{id}/quota', { ...byId(props.id), body: quota.value })
}
</script>

<template>
  <PageHeader :title="t('nav.wallet')" :hint="nameIn(merchants.data, id)" back="/admin/merchants">
    <template v-if="wallet.data">
      <el-button @click="quota = { daily_quota: wallet.data.daily_quota }">{{ t('wallet.quota') }}</el-button>
      <el-button type="primary" @click="topUp = { amount: '', reference: '' }">{{ t('wallet.topUp') }}</el-button>
    </template>
  </PageHeader>
  <LoadedData v-slot="{ data }" :query="wallet">
    <WalletFigures :wallet="data" />
    <WalletStatement :key="data.topped_up" :currency="data.currency" :merchant-id="id" />
    <FormDialog
      v-if="topUp"
      :title="t('wallet.topUpOf', { name: nameIn(merchants.data, id) ?? '…' })"
      :verb="t('wallet.topUp')"
      :submit="addMoney"
      @done="wallet.reload"
      @close="topUp = undefined"
    >
      <FormField name="amount" :label="t('wallet.amount')" :hint="t('wallet.amountHint', { currency: data.currency })">
        <el-input v-model="topUp.amount" />
      </FormField>
      <FormField name="reference" :label="t('wallet.reference')" :hint="t('wallet.referenceHint')">
        <el-input v-model="topUp.reference" />
      </FormField>
      <FormField name="note" :label="t('wallet.note')" :hint="t('wallet.noteHint')">
        <el-input v-model="topUp.note" :placeholder="t('optional')" />
      </FormField>
    </FormDialog>
  </LoadedData>
  <FormDialog
    v-if="quota"
    :title="t('wallet.quota')"
    :submit="setQuota"
    @done="wallet.reload"
    @close="quota = undefined"
  >
    <FormField name="daily_quota" :label="t('wallet.quotaField')" :hint="t('wallet.quotaHint')">
      <NumberBox v-model="quota.daily_quota" />
    </FormField>
  </FormDialog>
</template>
