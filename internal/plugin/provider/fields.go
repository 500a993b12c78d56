package provider

// The numbers of the protobuf fields that steadyplan reads or writes, as in tfplugin5.proto and tfplugin6.proto.
// They agree in both protocols unless the name ends in 5 or 6. A name starts with its message.

// DynamicValue.
const (
	valueMsgpack = 1
	valueJSON    = 2
)

// AttributePath and its Step.
const (
	pathSteps = 1

	stepAttribute = 1
	stepStringKey = 2
	stepIntKey    = 3
)

// Diagnostic, and the values of its severity.
const (
	diagnosticSeverity = 1
	diagnosticSummary  = 2
	diagnosticDetail   = 3
	diagnosticPath     = 4

	severityError   = 1
	severityWarning = 2
)

// ClientCapabilities and ServerCapabilities.
const (
	clientWriteOnlyAllowed   = 2
	serverSchemaCallOptional = 2
)

// An entry of any protobuf map.
const (
	entryKey   = 1
	entryValue = 2
)

// GetProviderSchema.Response.
const (
	schemasProvider     = 1
	schemasResources    = 2
	schemasDiagnostics  = 4
	schemasCapabilities = 6
)

// Schema, and its Block, NestedBlock, Attribute and Object.
const (
	schemaVersion = 1
	schemaBlock   = 2

	blockAttributes = 2
	blockNested     = 3
	blockComputed6  = 8

	nestedName     = 1
	nestedBlock    = 2
	nestedNesting  = 3
	nestedMinItems = 4
	nestedMaxItems = 5

	attributeName        = 1
	attributeType        = 2
	attributeDescription = 3
	attributeRequired    = 4
	attributeOptional    = 5
	attributeComputed    = 6
	attributeSensitive   = 7
	attributeDeprecated  = 9
	attributeWriteOnly5  = 10
	attributeObject6     = 10
	attributeWriteOnly6  = 11

	objectAttributes = 1
	objectNesting    = 3
)

// ValidateProviderConfig.
const (
	validateProviderRequestConfig = 1

	validateProviderResponseDiagnostics = 2
)

// ValidateResourceConfig.
const (
	validateRequestType         = 1
	validateRequestConfig       = 2
	validateRequestCapabilities = 3

	validateResponseDiagnostics = 1
)

// ConfigureProvider.
const (
	configureRequestEngineVersion = 1
	configureRequestConfig        = 2
	configureRequestCapabilities  = 3

	configureResponseDiagnostics = 1
)

// PlanResourceChange.
const (
	planRequestType         = 1
	planRequestPrior        = 2
	planRequestProposed     = 3
	planRequestConfig       = 4
	planRequestCapabilities = 7

	planResponsePlanned         = 1
	planResponseRequiresReplace = 2
	planResponsePrivate         = 3
	planResponseDiagnostics     = 4
	planResponseLegacy          = 5
	planResponseDeferred        = 6
)

// ApplyResourceChange.
const (
	applyRequestType    = 1
	applyRequestPrior   = 2
	applyRequestPlanned = 3
	applyRequestConfig  = 4
	applyRequestPrivate = 5

	applyResponseNewState    = 1
	applyResponseDiagnostics = 3
	applyResponseLegacy      = 4
)

// OpenEphemeralResource, RenewEphemeralResource and CloseEphemeralResource.
const (
	ephemeralRequestType    = 1
	ephemeralRequestPrivate = 2 // of the last two

	ephemeralResponseDiagnostics = 1
	openResponsePrivate          = 4
	renewResponsePrivate         = 3
)

// ReadResource, ReadDataSource and ImportResourceState. A plan request has its type in the same field.
const (
	readRequestType  = 1
	readRequestState = 2 // of ReadResource

	readResponseState       = 1
	readResponseDiagnostics = 2
)
