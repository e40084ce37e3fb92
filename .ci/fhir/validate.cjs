// Validates the FHIR bundle in the given file with Medplum: all of it against R4, and vital signs against profiles.
const assert = require("node:assert");
const { readFileSync } = require("node:fs");
const { indexStructureDefinitionBundle, validateResource } = require("@medplum/core");
const { readJson } = require("@medplum/definitions");

indexStructureDefinitionBundle(readJson("fhir/r4/profiles-types.json"));
indexStructureDefinitionBundle(readJson("fhir/r4/profiles-resources.json"));
const profiles = [
  ...readJson("fhir/r4/profiles-others.json").entry.map((entry) => entry.resource),
  ...readJson("fhir/r4/testing/uscore-v5.0.1-structuredefinitions.json"),
];
const PROFILE_BY_LOINC = {
  // This version of Medplum rejects valid readings under HL7's own `bp`.
  "85354-9": "us-core-blood-pressure",
  "8867-4": "heartrate",
  "9279-1": "resprate",
  "2708-6": "oxygensat",
  "8310-5": "bodytemp",
  "29463-7": "bodyweight",
  "8302-2": "bodyheight",
  "39156-5": "bmi",
};

// Throws at the first invalid resource. Returns the names of the profiles that were used.
function validate(bundle) {
  validateResource(bundle);
  const used = new Set();
  for (const { resource } of bundle.entry) {
    validateResource(resource);
    const name = PROFILE_BY_LOINC[resource.code?.coding?.[0].code];
    if (name) {
      const profile = profiles.find((candidate) => candidate.url?.endsWith(`/${name}`));
      assert(profile, `No profile is called ${name}.`);
      validateResource(resource, { profile });
      used.add(name);
    }
  }
  return used;
}

const bundle = JSON.parse(readFileSync(process.argv[2], "utf8"));
assert.deepStrictEqual(validate(bundle), new Set(Object.values(PROFILE_BY_LOINC)));

// A validator that accepts everything would prove nothing.
for (const [loinc, spoil] of [
  ["85354-9", (pressure) => pressure.component.pop()],
  ["29463-7", (weight) => delete weight.effectiveDateTime],
  ["2951-2", (sodium) => (sodium.valueQuantity.value = "128")],
]) {
  const broken = structuredClone(bundle);
  spoil(broken.entry.find(({ resource }) => resource.code?.coding?.[0].code === loinc).resource);
  assert.throws(() => validate(broken), `A broken ${loinc} was accepted.`);
}
console.log(`${bundle.entry.length} resources are valid FHIR R4.`);
