<script setup lang="ts">
import { computed, ref } from 'vue'
import { api } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import ServerForm from '@/components/ServerForm.vue'
import { t } from '@/i18n'
import PublicLayout from '@/layout/PublicLayout.vue'
import { refreshSession, session, signOut } from '@/session'
import MerchantFields from './MerchantFields.vue'

const merchant = computed(() => session.value?.merchant)
const { name = '', contact = '', purpose = '', timezone = '', region = '', currency = '' } = merchant.value ?? {}
const form = ref({ name, contact, purpose, timezone, region, currency })

async function applyAgain(): Promise<void> {
  await api.PUT('/merchant/application', { body: form.value })
  await refreshSession()
}
</script>

<template>
  <PublicLayout
    v-if="merchant"
    :title="merchant.state === 'refused' ? t('account.refused') : t('account.waiting')"
    :hint="merchant.name"
  >
    <template v-if="merchant.state === 'refused'">
      <el-alert type="warning" :title="merchant.state_reason" :closable="false" show-icon />
      <ServerForm :submit="applyAgain">
        <MerchantFields v-model="form" />
        <template #actions="{ busy }">
          <ActionButton :label="t('account.signOut')" :action="signOut" />
          <el-button type="primary" native-type="submit" :loading="busy">{{ t('account.applyAgain') }}</el-button>
        </template>
      </ServerForm>
    </template>
    <template v-else>
      <p>{{ t('account.waitingHint') }}</p>
      <div class="row end">
        <ActionButton :label="t('account.signOut')" :action="signOut" />
        <ActionButton type="primary" :label="t('account.checkAgain')" :action="refreshSession" />
      </div>
    </template>
  </PublicLayout>
</template>
