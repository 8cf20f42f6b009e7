// Generated from "chaintool openapi" by "npm run generate". Do not edit.

/** The types of inputs and outputs, by their names in the OpenAPI document. */
export type Schemas = components["schemas"];

export type ServerErrorCode = Schemas["Error"]["code"];

export interface Actions {
    /** Recover the functions, events and errors of bytecode */
    analyze_bytecode: { input: Schemas["AnalyzeBytecodeInput"]; output: Schemas["AnalyzeBytecodeOutput"] };
    /** Explain what a transaction did, or why it failed */
    decode_tx: { input: Schemas["DecodeTxInput"]; output: Schemas["DecodeTxOutput"] };
    /** Encode a function call as calldata */
    encode_call: { input: Schemas["EncodeCallInput"]; output: Schemas["EncodeCallOutput"] };
    /** Find a listed token's address and decimals */
    find_token: { input: Schemas["FindTokenInput"]; output: Schemas["FindTokenOutput"] };
    /** List the chains that can be used */
    list_chains: { input: Schemas["ListChainsInput"]; output: Schemas["ListChainsOutput"] };
    /** Prepare a transaction for the user to sign */
    prepare_tx: { input: Schemas["PrepareTxInput"]; output: Schemas["PrepareTxOutput"] };
    /** Call a function without sending anything, and decode the result */
    read_contract: { input: Schemas["ReadContractInput"]; output: Schemas["ReadContractOutput"] };
    /** Make many reads at one block */
    read_many: { input: Schemas["ReadManyInput"]; output: Schemas["ReadManyOutput"] };
    /** Search past tool uses, transactions and notes */
    recall_history: { input: Schemas["RecallHistoryInput"]; output: Schemas["RecallHistoryOutput"] };
    /** Add a note to the history */
    remember: { input: Schemas["RememberInput"]; output: Schemas["RememberOutput"] };
    /** Tie a transaction hash to a signing link */
    report_handoff: { input: Schemas["ReportHandoffInput"]; output: Schemas["ReportHandoffOutput"] };
    /** List what a contract offers, verified or not, through any proxies */
    resolve_abi: { input: Schemas["ResolveAbiInput"]; output: Schemas["ResolveAbiOutput"] };
    /** Resolve an ENS name or Basename, or find an address's name */
    resolve_name: { input: Schemas["ResolveNameInput"]; output: Schemas["ResolveNameOutput"] };
    /** Simulate a signing link again */
    review_handoff: { input: Schemas["ReviewHandoffInput"]; output: Schemas["ReviewHandoffOutput"] };
    /** Show what a call would do, without sending it */
    simulate: { input: Schemas["SimulateInput"]; output: Schemas["SimulateOutput"] };
    /** Follow a transaction or a signing link */
    tx_status: { input: Schemas["TxStatusInput"]; output: Schemas["TxStatusOutput"] };
}

export const actionNames: readonly (keyof Actions)[] = [
    "analyze_bytecode",
    "decode_tx",
    "encode_call",
    "find_token",
    "list_chains",
    "prepare_tx",
    "read_contract",
    "read_many",
    "recall_history",
    "remember",
    "report_handoff",
    "resolve_abi",
    "resolve_name",
    "review_handoff",
    "simulate",
    "tx_status"
];

export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        AbiEntry: {
            Anonymous: boolean;
            ID: string;
            Inputs: components["schemas"]["Param"][];
            Kind: string;
            Name: string;
            Outputs: components["schemas"]["Param"][];
            StateMutability: string;
        };
        Amount: {
            amount: string;
            asset: string;
        };
        AnalyzeBytecodeInput: {
            /** @description runtime or creation code as hex, or a compiler's JSON artifact */
            code: string;
            /** @description "full" adds the JSON ABI and lifts the limit on lists */
            detail?: string;
            /** @description give only what the code shows, with no table of known signatures */
            noNames?: boolean;
        };
        AnalyzeBytecodeOutput: {
            abi?: components["schemas"]["AbiEntry"][];
            compiler?: string;
            errors: components["schemas"]["BytecodeError"][];
            events: components["schemas"]["BytecodeEvent"][];
            fallback: boolean;
            functions: components["schemas"]["Function"][];
            notes: string[];
            partial: boolean;
            receive: boolean;
        };
        Approval: {
            amount?: string;
            asset: string;
            /** Format: int64 */
            expires?: number;
            formatted: string;
            kind: string;
            lookAlike?: string;
            owner: string;
            revoked?: boolean;
            silent?: boolean;
            spender: string;
            spenderHasCode?: boolean;
            tokenId?: string;
            unconfirmed?: boolean;
            unlimited?: boolean;
            via?: string;
        };
        AssetChange: {
            asset: string;
            claimed?: string;
            delta: string;
            formatted: string;
            holder: string;
            lookAlike?: string;
            standard?: string;
            tokenId?: string;
            unconfirmed?: boolean;
        };
        BytecodeError: {
            confidence: string;
            selector: string;
            signature: string;
        };
        BytecodeEvent: {
            confidence: string;
            signature: string;
            topic: string;
        };
        Call: {
            args?: components["schemas"]["Value"][];
            calls?: components["schemas"]["Call"][];
            confidence?: string;
            error?: string;
            extra?: string;
            from?: string;
            function?: string;
            /** Format: int64 */
            gasUsed?: number;
            input?: string;
            /** Format: int64 */
            more?: number;
            output?: string;
            returns?: components["schemas"]["Value"][];
            signature?: string;
            text: string;
            to: string;
            type?: string;
            value?: string;
        };
        ChainInfo: {
            coin: components["schemas"]["Coin"];
            explorer?: string;
            /** Format: int64 */
            id: number;
            name: string;
            rpcUrls: string[];
            testnet?: boolean;
            title: string;
        };
        Coin: {
            /** Format: int32 */
            decimals: number;
            symbol: string;
        };
        Control: {
            contract: string;
            formatted: string;
            from?: string;
            initial?: boolean;
            kind: string;
            role?: string;
            to?: string;
        };
        Conversion: {
            field: string;
            input: string;
            value: string;
        };
        DecodeTxInput: {
            chain?: string;
            /** @description full */
            detail?: string;
            hash: string;
        };
        DecodeTxOutput: {
            approvals: components["schemas"]["Approval"][];
            assetChanges: components["schemas"]["AssetChange"][];
            /** Format: int64 */
            block: number;
            calls: components["schemas"]["Call"][];
            confidence?: string;
            control?: components["schemas"]["Control"][];
            created?: string;
            effectsUnknown?: boolean;
            events: components["schemas"]["Event"][];
            explorer?: string;
            fee?: components["schemas"]["Fee"];
            from: string;
            /** Format: int64 */
            gasUsed: number;
            hash: string;
            humanSummary: string;
            labels?: {
                [key: string]: string;
            };
            method: string;
            noCode?: boolean;
            /** Format: int64 */
            nonce: number;
            omitted?: string[];
            operations?: components["schemas"]["Operation"][];
            returnData?: string;
            returnedFalse?: boolean;
            returns?: components["schemas"]["Value"][];
            revert?: components["schemas"]["Revert"];
            stateDiff: components["schemas"]["StateChange"][];
            status: string;
            success?: boolean;
            /** Format: int64 */
            time?: number;
            to?: string;
            transfers?: components["schemas"]["Transfer"][];
            type: string;
            unknown: string[];
            value: string;
        };
        EncodeCallInput: {
            address: string;
            /** @description tuples and arrays as JSON text */
            args?: string[];
            chain?: string;
            /** @description name, selector or whole signature */
            fn: string;
        };
        EncodeCallOutput: {
            calldata: string;
            confidence: string;
            conversions?: components["schemas"]["Conversion"][];
            signature: string;
            to: string;
        };
        Entry: {
            confidence: string;
            doc?: string;
            guessed?: boolean;
            inferredBehaviour?: string[];
            inputs?: components["schemas"]["Param"][];
            name?: string;
            outputs?: components["schemas"]["Param"][];
            selector?: string;
            signature: string;
            source?: string;
            stateMutability?: string;
            ties?: string[];
            topic?: string;
        };
        Error: {
            /** @enum {string} */
            code: "INVALID_INPUT" | "UNKNOWN_CHAIN" | "UNKNOWN_FUNCTION" | "AMBIGUOUS" | "UNAUTHORIZED" | "FORBIDDEN" | "POLICY_DENIED" | "UNKNOWN_ACTION" | "NO_CONTRACT" | "NOT_FOUND" | "CONFLICT" | "LIMIT_EXCEEDED" | "REVERTED" | "UNSUPPORTED" | "INVALID_CONFIG" | "RATE_LIMITED" | "CANCELED" | "INTERNAL" | "NODE_UNAVAILABLE" | "SOURCE_UNAVAILABLE" | "OVERLOADED" | "TIMEOUT";
            details?: unknown;
            handoff?: unknown;
            message: string;
            next: string;
        };
        ErrorEnvelope: {
            error: components["schemas"]["Error"];
        };
        Event: {
            address: string;
            args?: components["schemas"]["Value"][];
            confidence?: string;
            data?: string;
            name?: string;
            signature?: string;
            text: string;
            topics?: string[];
        };
        Expect: {
            receiveAtLeast?: components["schemas"]["Amount"][];
            spendAtMost?: components["schemas"]["Amount"][];
        };
        Fee: {
            execution: string;
            formatted: string;
            gasPrice: string;
            l1?: string;
            total: string;
        };
        FindTokenInput: {
            chain?: string;
            /** @description symbol, name or address */
            query: string;
        };
        FindTokenOutput: {
            address: string;
            /** Format: int64 */
            chainId: number;
            /** Format: int32 */
            decimals: number;
            name: string;
            source: string;
            symbol: string;
        };
        Fix: {
            approvals: components["schemas"]["Approval"][];
            assetChanges: components["schemas"]["AssetChange"][];
            before: components["schemas"]["Spec"][];
            humanSummary: string;
            risks: components["schemas"]["Risk"][];
        };
        Function: {
            behaviour?: string[];
            confidence: string;
            selector: string;
            signature: string;
        };
        Handoff: {
            abiNinja?: string;
            erc681?: string;
            expires: string;
            note?: string;
            request: components["schemas"]["WalletRequest"];
            safeBatch?: components["schemas"]["SafeBatch"];
            url: string;
        };
        Hop: {
            address: string;
            admin?: string;
            adminOwner?: string;
            beacon?: string;
            fixed?: boolean;
            kind: string;
            target: string;
        };
        ListChainsInput: Record<string, never>;
        ListChainsOutput: {
            chains: components["schemas"]["ChainInfo"][];
            default?: string;
        };
        Operation: {
            account: string;
            hash?: string;
            kind: string;
            nonce?: string;
            reason?: string;
            success: boolean;
        };
        Outcome: {
            confidence?: string;
            conversions?: components["schemas"]["Conversion"][];
            error?: components["schemas"]["Error"];
            notes?: string[];
            omitted?: string[];
            signature?: string;
            values: components["schemas"]["Value"][];
        };
        Param: {
            components?: components["schemas"]["Param"][];
            indexed?: boolean;
            internalType?: string;
            name: string;
            type: string;
        };
        PrepareTxInput: {
            /** @description contract, or recipient of plain value */
            address: string;
            args?: string[];
            before?: {
                args?: string[];
                calldata?: string;
                fn?: string;
                to: string;
                value?: string;
            }[];
            calldata?: string;
            chain?: string;
            /** @description intent; any other loss or approval blocks the link */
            expect?: {
                receiveAtLeast?: {
                    amount: string;
                    asset: string;
                }[];
                spendAtMost?: {
                    amount: string;
                    asset: string;
                }[];
            };
            fn?: string;
            /** @description the user's wallet address */
            from?: string;
            /** @description wei, or "0.1 ether" */
            value?: string;
        };
        PrepareTxOutput: {
            before: components["schemas"]["UnsignedTx"][];
            conversions?: components["schemas"]["Conversion"][];
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            humanSummary: string;
            ok: boolean;
            refusal?: components["schemas"]["Refusal"];
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            unsignedTx: components["schemas"]["UnsignedTx"];
        };
        Provenance: {
            confidence: string;
            source: string;
            unavailable?: string[];
        };
        ReadContractInput: {
            address: string;
            /** @description tuples and arrays as JSON text */
            args?: string[];
            block?: string;
            chain?: string;
            /** @description full: cut nothing */
            detail?: string;
            /** @description name, selector or whole signature */
            fn: string;
            from?: string;
            /** @description array items to skip */
            offset?: number;
        };
        ReadContractOutput: {
            confidence?: string;
            conversions?: components["schemas"]["Conversion"][];
            notes?: string[];
            omitted?: string[];
            signature?: string;
            values: components["schemas"]["Value"][];
        };
        ReadManyInput: {
            block?: string;
            /** @description at most 2000 */
            calls: {
                address: string;
                /** @description tuples and arrays as JSON text */
                args?: string[];
                /** @description name, selector or whole signature */
                fn: string;
            }[];
            chain?: string;
            /** @description full: signatures, and long values uncut */
            detail?: string;
            from?: string;
        };
        ReadManyOutput: {
            block: string;
            results: components["schemas"]["Outcome"][];
        };
        RecallHistoryInput: {
            /** @description 0x address */
            contract?: string;
            /** @description one record, uncut */
            id?: string;
            limit?: number;
            offset?: number;
            /** @description words that must all occur */
            query?: string;
            /** @description a date, an RFC 3339 time, or an age such as 90m or 7d */
            since?: string;
            /** @description a registry tool's name or index */
            tool?: string;
            until?: string;
        };
        RecallHistoryOutput: {
            omitted?: string[];
            records: components["schemas"]["Record"][];
            /** Format: int64 */
            total: number;
        };
        Record: {
            action?: string;
            args?: string[];
            chain?: string;
            contract?: string;
            function?: string;
            hash?: string;
            id: string;
            kind: string;
            note?: string;
            outcome?: string;
            summary?: string;
            /** Format: date-time */
            time: string;
            tool?: string;
            /** Format: int64 */
            toolIndex?: number;
            value?: string;
        };
        Refusal: {
            code: string;
            reason: string;
        };
        RememberInput: {
            note: string;
        };
        RememberOutput: {
            id: string;
            /** Format: date-time */
            time: string;
        };
        Report: {
            approvals: components["schemas"]["Approval"][];
            assetChanges: components["schemas"]["AssetChange"][];
            /** Format: int64 */
            block: number;
            calls: components["schemas"]["Call"][];
            confidence?: string;
            control?: components["schemas"]["Control"][];
            created?: string;
            effectsUnknown?: boolean;
            events: components["schemas"]["Event"][];
            fee?: components["schemas"]["Fee"];
            /** Format: int64 */
            gasUsed: number;
            labels?: {
                [key: string]: string;
            };
            noCode?: boolean;
            omitted?: string[];
            operations?: components["schemas"]["Operation"][];
            returnData?: string;
            returnedFalse?: boolean;
            returns?: components["schemas"]["Value"][];
            revert?: components["schemas"]["Revert"];
            stateDiff: components["schemas"]["StateChange"][];
            success: boolean;
            transfers?: components["schemas"]["Transfer"][];
            unknown: string[];
        };
        ReportHandoffInput: {
            /** @description a signing link, or the part after its # */
            handoff: string;
            /** @description the hash that the wallet returned */
            hash: string;
        };
        ReportHandoffOutput: {
            recorded: boolean;
        };
        ResolveAbiInput: {
            /** @description address, ENS name or token symbol */
            address: string;
            chain?: string;
            /** @description full: everything, with the JSON ABI */
            detail?: string;
            /** @description parts of names, comma-separated */
            filter?: string;
        };
        ResolveAbiOutput: {
            abi?: unknown[];
            address: string;
            chain: string;
            /** Format: int64 */
            chainId: number;
            compiler?: string;
            conversions?: components["schemas"]["Conversion"][];
            doc?: string;
            errors?: components["schemas"]["Entry"][];
            events?: components["schemas"]["Entry"][];
            functions: components["schemas"]["Entry"][];
            name?: string;
            notes?: string[];
            omitted?: string[];
            owner?: string;
            provenance: components["schemas"]["Provenance"];
            proxy: components["schemas"]["Hop"][];
            token?: components["schemas"]["Token"];
        };
        ResolveNameInput: {
            address?: string;
            /** @description where the address will be used */
            chain?: string;
            name?: string;
        };
        ResolveNameOutput: {
            address: string;
            /** Format: int64 */
            chainId: number;
            /** Format: int64 */
            coinType: number;
            name: string;
            source: string;
        };
        Revert: {
            args?: components["schemas"]["Value"][];
            contract?: string;
            data?: string;
            name?: string;
            outer?: string;
            reason: string;
            /** Format: int64 */
            step?: number;
        };
        ReviewHandoffInput: {
            /** @description a signing link, or the part after its # */
            handoff: string;
        };
        ReviewHandoffOutput: {
            before: components["schemas"]["UnsignedTx"][];
            chain: components["schemas"]["ChainInfo"];
            conversions?: components["schemas"]["Conversion"][];
            expect?: components["schemas"]["Expect"];
            expired: boolean;
            expires: string;
            fix?: components["schemas"]["Fix"];
            from: string;
            handoff?: components["schemas"]["Handoff"];
            humanSummary: string;
            ok: boolean;
            refusal?: components["schemas"]["Refusal"];
            risks: components["schemas"]["Risk"][];
            sent: string[];
            simulation: components["schemas"]["Report"];
            unsignedTx: components["schemas"]["UnsignedTx"];
            used: boolean;
        };
        Revoke: {
            calls: components["schemas"]["Spec"][];
            humanSummary: string;
            url?: string;
        };
        Risk: {
            code: string;
            level: string;
            reason: string;
        };
        SafeBatch: {
            chainId: string;
            /** Format: int64 */
            createdAt: number;
            meta: components["schemas"]["SafeMeta"];
            transactions: components["schemas"]["SafeCall"][];
            version: string;
        };
        SafeCall: {
            data: string;
            to: string;
            value: string;
        };
        SafeMeta: {
            checksum?: string;
            createdFromSafeAddress: string;
            name: string;
        };
        SimulateInput: {
            args?: string[];
            /** @description calls to run first */
            before?: {
                args?: string[];
                calldata?: string;
                fn?: string;
                to: string;
                value?: string;
            }[];
            block?: string;
            /** @description instead of fn and args */
            calldata?: string;
            chain?: string;
            /** @description full */
            detail?: string;
            fn?: string;
            from?: string;
            gas?: string;
            /** @description JSON {address:{balance,code,storage:{slot:value}}} */
            overrides?: string;
            /** @description Unix time or +seconds */
            time?: string;
            /** @description omit to deploy calldata */
            to?: string;
            value?: string;
        };
        SimulateOutput: {
            approvals: components["schemas"]["Approval"][];
            assetChanges: components["schemas"]["AssetChange"][];
            /** Format: int64 */
            block: number;
            calls: components["schemas"]["Call"][];
            confidence?: string;
            control?: components["schemas"]["Control"][];
            conversions?: components["schemas"]["Conversion"][];
            created?: string;
            effectsUnknown?: boolean;
            events: components["schemas"]["Event"][];
            fee?: components["schemas"]["Fee"];
            /** Format: int64 */
            gasUsed: number;
            humanSummary: string;
            labels?: {
                [key: string]: string;
            };
            noCode?: boolean;
            omitted?: string[];
            operations?: components["schemas"]["Operation"][];
            returnData?: string;
            returnedFalse?: boolean;
            returns?: components["schemas"]["Value"][];
            revert?: components["schemas"]["Revert"];
            risks: components["schemas"]["Risk"][];
            stateDiff: components["schemas"]["StateChange"][];
            success: boolean;
            transfers?: components["schemas"]["Transfer"][];
            unknown: string[];
        };
        Spec: {
            args?: string[];
            calldata?: string;
            fn?: string;
            to: string;
            value?: string;
        };
        StateChange: {
            address: string;
            after?: string;
            before?: string;
            label?: string;
            slot?: string;
            text: string;
        };
        Token: {
            /** Format: int32 */
            decimals?: number;
            listed: boolean;
            lookAlikeOf?: string;
            name?: string;
            symbol: string;
        };
        Transfer: {
            amount: string;
            asset: string;
            formatted: string;
            from: string;
            to: string;
            tokenId?: string;
        };
        TxStatusInput: {
            chain?: string;
            /** @description handoff.url */
            handoff?: string;
            hash?: string;
            /** @description seconds, up to 45 */
            wait?: number;
        };
        TxStatusOutput: {
            assetChanges?: components["schemas"]["AssetChange"][];
            /** Format: int64 */
            block?: number;
            differences?: string[];
            explorer?: string;
            /** Format: int64 */
            gasUsed?: number;
            hash?: string;
            humanSummary: string;
            matchesPrepared?: boolean;
            replacedBy?: string;
            revoke?: components["schemas"]["Revoke"];
            status: string;
        };
        UnsignedTx: {
            chainId: string;
            data: string;
            from: string;
            gas?: string;
            to?: string;
            value: string;
        };
        Value: {
            formatted?: string;
            name: string;
            type: string;
            value: unknown;
        };
        WalletRequest: {
            method: string;
            params: unknown[];
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
