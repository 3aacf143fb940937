<script setup lang="ts">
import { computed, ref } from 'vue'
import type { Schemas } from '@/api/client'
import DataTable from '@/components/DataTable.vue'
import type { Column } from '@/components/table'
import { t } from '@/i18n'

type Disagreement = Schemas['ImportDisagreement']

const props = defineProps<{ total: number; listed: Disagreement[] }>()

const fewest = 5
const unfolded = ref(false)
const shown = computed(() => (unfolded.value ? props.listed : props.listed.slice(0, fewest)))
const columns = computed((): Column<Disagreement>[] => [
  { key: 'number', label: t('receivables.number') },
  { key: 'detail', label: t('why'), text: (row) => row.detail },
])
</script>

<template>
  <section :aria-label="t('bookImports.disagreements')">
    <h2>{{ t('bookImports.disagree', { n: total }) }}</h2>
    <DataTable :columns="columns" :rows="shown">
      <template #number="{ row }">
        <router-link :to="{ path: '/receivables', query: { q: row.number, show: 'all' } }">
          {{ row.number }}
        </router-link>
        <p v-if="row.instalment" class="muted small">{{ t('receivables.instalmentOf', { name: row.instalment }) }}</p>
      </template>
    </DataTable>
    <el-button v-if="shown.length < listed.length" link type="primary" @click="unfolded = true">
      {{ t('bookImports.showMore') }}
    </el-button>
    <p v-else-if="total > listed.length" class="muted small">{{ t('bookImports.firstOnly', { n: listed.length }) }}</p>
  </section>
</template>
