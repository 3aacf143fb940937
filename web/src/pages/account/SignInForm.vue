<script setup lang="ts">
import { reactive } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import FormField from '@/components/FormField.vue'
import ServerForm from '@/components/ServerForm.vue'
import { t } from '@/i18n'

const props = defineProps<{ username?: string; enter: (session: Schemas['Session']) => unknown }>()
const form = reactive({ username: props.username ?? '', password: '' })

async function signIn(): Promise<void> {
  await props.enter(await got(api.POST('/session', { body: form })))
}
</script>

<template>
  <ServerForm :submit="signIn">
    <FormField name="username" :label="t('account.username')">
      <el-input v-model="form.username" autocomplete="username" autocapitalize="off" autofocus />
    </FormField>
    <FormField name="password" :label="t('account.password')" :hint="t('account.forgotten')">
      <el-input v-model="form.password" type="password" autocomplete="current-password" show-password />
    </FormField>
    <template #actions="{ busy }">
      <el-button type="primary" size="large" native-type="submit" :loading="busy" class="fill">
        {{ t('account.signIn') }}
      </el-button>
    </template>
  </ServerForm>
</template>
