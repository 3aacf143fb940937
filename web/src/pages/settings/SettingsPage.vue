<script setup lang="ts">
import { computed } from 'vue'
import { api, got } from '@/api/client'
import FactList from '@/components/FactList.vue'
import LoadedData from '@/components/LoadedData.vue'
import PageHeader from '@/components/PageHeader.vue'
import SupportDetails from '@/components/SupportDetails.vue'
import { useQuery } from '@/composables/query'
import { t } from '@/i18n'
import { session } from '@/session'
import RulesForm from './RulesForm.vue'

const settings = useQuery(() => got(api.GET('/settings')))
const merchant = computed(() => session.value?.merchant)
</script>

<template>
  <PageHeader :title="t('nav.settings')" :hint="t('settings.hint')" />
  <div class="with-aside">
    <section class="card">
      <LoadedData v-slot="{ data }" :query="settings"><RulesForm :settings="data" /></LoadedData>
    </section>
    <section v-if="merchant" class="card stack">
      <h2>{{ merchant.name }}</h2>
      <FactList
        :facts="[
          [t('settings.timezone'), merchant.timezone],
          [t('settings.region'), merchant.region],
          [t('settings.currency'), merchant.currency],
        ]"
      />
      <SupportDetails><FactList :facts="[[t('settings.merchantId'), merchant.id]]" /></SupportDetails>
    </section>
  </div>
</template>
