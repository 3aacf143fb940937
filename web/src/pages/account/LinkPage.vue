<script setup lang="ts">
import { computed, ref, watch } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { api, got } from '@/api/client'
import LoadedData from '@/components/LoadedData.vue'
import ServerForm from '@/components/ServerForm.vue'
import { attempt } from '@/composables/actions'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import PublicLayout from '@/layout/PublicLayout.vue'
import { can, session } from '@/session'
import CredentialFields from './CredentialFields.vue'

const route = useRoute()
const router = useRouter()
const form = ref({ username: '', name: '', password: '' })
const secret = ref(route.hash.slice(1))
watch(route, ({ hash }) => (secret.value = hash.slice(1) || secret.value))

let used = false

async function redeem(): Promise<void> {
  const joined = await got(api.POST('/links/redeem', { body: { secret: secret.value, ...form.value } }))
  used = true
  session.value = joined
  await router.replace(can('platform:administer') ? '/admin/merchants' : '/')
}

const offer = useQuery(async () => {
  if (used) return undefined // The new session sets off every query again.
  const found = await got(api.POST('/links/inspect', { body: { secret: secret.value } }))
  form.value.username ||= found.username ?? ''
  form.value.name ||= found.name ?? ''
  return found
})
const purpose = computed(() => offer.data?.purpose)
watch(purpose, (now) => now === 'sign_in' && attempt(redeem))

const hint = computed(() => {
  if (!offer.data || offer.data.purpose === 'sign_in') return undefined
  const { purpose, merchant, role } = offer.data
  return t(`link.${purpose}Hint`, { merchant: merchant ?? t('brand'), role: t(`role.${role}`) })
})
</script>

<template>
  <PublicLayout :title="t(`link.${purpose ?? 'sign_in'}`)" :hint="hint">
    <LoadedData :query="offer">
      <ServerForm v-if="purpose !== 'sign_in'" :submit="redeem">
        <CredentialFields v-model="form" :only-password="purpose === 'reset'" />
        <template #actions="{ busy }">
          <el-button type="primary" size="large" native-type="submit" :loading="busy" class="fill">
            {{ t('continue') }}
          </el-button>
        </template>
      </ServerForm>
    </LoadedData>
    <router-link v-if="offer.error" to="/sign-in">{{ t('account.signIn') }}</router-link>
  </PublicLayout>
</template>
