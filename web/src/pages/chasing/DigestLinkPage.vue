<script setup lang="ts">
import { computed } from 'vue'
import { useRoute } from 'vue-router'
import { api, got, ApiError } from '@/api/client'
import LoadedData from '@/components/LoadedData.vue'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import BrandMark from '@/layout/BrandMark.vue'
import LanguageSwitch from '@/layout/LanguageSwitch.vue'
import { addressee } from './digest'
import DigestItems from './DigestItems.vue'
import LinkedActions from './LinkedActions.vue'

const route = useRoute()
const secret = computed(() => route.hash.slice(1))
const digest = useQuery(async () => {
  if (!secret.value) throw new ApiError({ code: 'link_not_found', detail: t('digests.badLink') })
  return got(api.POST('/digest-links/read', { body: { secret: secret.value } }))
})
const bad = computed(() => digest.error?.code.endsWith('_not_found') || digest.error?.field === 'secret')
</script>

<template>
  <main class="stack">
    <div class="row apart">
      <BrandMark />
      <LanguageSwitch />
    </div>
    <section v-if="bad" class="card" role="alert">
      <h1>{{ t('digests.badLink') }}</h1>
      <p class="muted">{{ t('digests.badLinkHint') }}</p>
    </section>
    <section v-else :key="secret" class="card stack">
      <LoadedData v-slot="{ data }" :query="digest">
        <div>
          <h1>{{ t(`digests.type.${data.type}`) }}</h1>
          <p class="muted">{{ t('digests.for', { name: addressee(data), date: data.business_date }) }}</p>
        </div>
        <DigestItems v-slot="{ item }" :digest="data">
          <LinkedActions :secret="secret" :item="item" />
        </DigestItems>
      </LoadedData>
    </section>
  </main>
</template>

<style scoped>
main {
  max-width: 560px;
  padding: 16px 12px 32px;
  margin: auto;
}
</style>
