<script setup lang="ts">
import { ref } from 'vue'
import { useRouter } from 'vue-router'
import { api, got } from '@/api/client'
import ServerForm from '@/components/ServerForm.vue'
import { t } from '@/i18n'
import PublicLayout from '@/layout/PublicLayout.vue'
import { session } from '@/session'
import CredentialFields from './CredentialFields.vue'
import MerchantFields from './MerchantFields.vue'

const router = useRouter()
const merchant = ref({ name: '', contact: '', purpose: '', timezone: 'Asia/Shanghai', region: 'CN', currency: 'CNY' })
const owner = ref({ username: '', name: '', password: '' })

async function apply(): Promise<void> {
  session.value = await got(api.POST('/applications', { body: { merchant: merchant.value, ...owner.value } }))
  await router.replace('/application')
}
</script>

<template>
  <PublicLayout :title="t('account.apply')" :hint="t('account.applyHint')">
    <ServerForm :submit="apply">
      <MerchantFields v-model="merchant" prefix="merchant." />
      <el-divider>{{ t('account.yourLogin') }}</el-divider>
      <CredentialFields v-model="owner" />
      <template #actions="{ busy }">
        <el-button type="primary" size="large" native-type="submit" :loading="busy" class="fill">
          {{ t('account.sendApplication') }}
        </el-button>
      </template>
    </ServerForm>
    <p class="muted">
      {{ t('account.haveAccount') }}
      <router-link to="/sign-in">{{ t('account.signIn') }}</router-link>
    </p>
  </PublicLayout>
</template>
