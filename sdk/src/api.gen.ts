// Generated from "chaintool openapi" by "npm run generate". Do not edit.

/** The types of inputs and outputs, by their names in the OpenAPI document. */
export type Schemas = components["schemas"];

export type ServerErrorCode = Schemas["Error"]["code"];

export interface Actions {
    /** Recover the functions, events and errors of bytecode */
    analyze_bytecode: { input: Schemas["AnalyzeBytecodeInput"]; output: Schemas["AnalyzeBytecodeOutput"] };
    /** Get test funds */
    cdp_request_faucet_funds: { input: Schemas["CdpRequestFaucetFundsInput"]; output: Schemas["CdpRequestFaucetFundsOutput"] };
    /** Explain what a transaction did, or why it failed */
    decode_tx: { input: Schemas["DecodeTxInput"]; output: Schemas["DecodeTxOutput"] };
    /** Deploy a new tool registry */
    deploy_registry: { input: Schemas["DeployRegistryInput"]; output: Schemas["DeployRegistryOutput"] };
    /** Draft a registry entry from a contract's address */
    draft_chaintool: { input: Schemas["DraftChaintoolInput"]; output: Schemas["DraftChaintoolOutput"] };
    /** Encode a function call as calldata */
    encode_call: { input: Schemas["EncodeCallInput"]; output: Schemas["EncodeCallOutput"] };
    /** Let a spender take a token, or revoke that */
    erc20_approve: { input: Schemas["Erc20ApproveInput"]; output: Schemas["Erc20ApproveOutput"] };
    /** Read how much of a token a spender may take */
    erc20_get_allowance: { input: Schemas["Erc20GetAllowanceInput"]; output: Schemas["Erc20GetAllowanceOutput"] };
    /** Read an account's balance of a token */
    erc20_get_balance: { input: Schemas["Erc20GetBalanceInput"]; output: Schemas["Erc20GetBalanceOutput"] };
    /** Look up a listed token's address */
    erc20_get_erc20_token_address: { input: Schemas["Erc20GetErc20TokenAddressInput"]; output: Schemas["Erc20GetErc20TokenAddressOutput"] };
    /** Send a token */
    erc20_transfer: { input: Schemas["Erc20TransferInput"]; output: Schemas["Erc20TransferOutput"] };
    /** Deposit in a vault */
    erc4626_deposit: { input: Schemas["Erc4626DepositInput"]; output: Schemas["Erc4626DepositOutput"] };
    /** Describe a vault and a position in it */
    erc4626_get_vault: { input: Schemas["Erc4626GetVaultInput"]; output: Schemas["Erc4626GetVaultOutput"] };
    /** Redeem a vault's shares */
    erc4626_redeem: { input: Schemas["Erc4626RedeemInput"]; output: Schemas["Erc4626RedeemOutput"] };
    /** Withdraw from a vault */
    erc4626_withdraw: { input: Schemas["Erc4626WithdrawInput"]; output: Schemas["Erc4626WithdrawOutput"] };
    /** Count an account's NFTs of a collection */
    erc721_get_balance: { input: Schemas["Erc721GetBalanceInput"]; output: Schemas["Erc721GetBalanceOutput"] };
    /** Mint an NFT */
    erc721_mint: { input: Schemas["Erc721MintInput"]; output: Schemas["Erc721MintOutput"] };
    /** Send an NFT */
    erc721_transfer: { input: Schemas["Erc721TransferInput"]; output: Schemas["Erc721TransferOutput"] };
    /** Say what a signing request does, and its risks */
    explain_request: { input: Schemas["ExplainRequestInput"]; output: Schemas["ExplainRequestOutput"] };
    /** Find a listed token's address and decimals */
    find_token: { input: Schemas["FindTokenInput"]; output: Schemas["FindTokenOutput"] };
    /** Show a registry tool, checked against its code */
    get_chaintool_by_index: { input: Schemas["GetChaintoolByIndexInput"]; output: Schemas["GetChaintoolByIndexOutput"] };
    /** List the registry's categories */
    get_chaintool_categories: { input: Schemas["GetChaintoolCategoriesInput"]; output: Schemas["GetChaintoolCategoriesOutput"] };
    /** List the registry's tools in some categories */
    get_chaintools_by_category: { input: Schemas["GetChaintoolsByCategoryInput"]; output: Schemas["GetChaintoolsByCategoryOutput"] };
    /** List a contract's decoded events */
    get_events: { input: Schemas["GetEventsInput"]; output: Schemas["GetEventsOutput"] };
    /** List who can move an account's tokens */
    list_approvals: { input: Schemas["ListApprovalsInput"]; output: Schemas["ListApprovalsOutput"] };
    /** List the chains that can be used */
    list_chains: { input: Schemas["ListChainsInput"]; output: Schemas["ListChainsOutput"] };
    /** Turn a registry tool's functions into actions */
    load_chaintool: { input: Schemas["LoadChaintoolInput"]; output: Schemas["LoadChaintoolOutput"] };
    /** Prepare a transaction for the user to sign */
    prepare_tx: { input: Schemas["PrepareTxInput"]; output: Schemas["PrepareTxOutput"] };
    /** Get the latest price of a Pyth feed */
    pyth_fetch_price: { input: Schemas["PythFetchPriceInput"]; output: Schemas["PythFetchPriceOutput"] };
    /** Find a Pyth price feed */
    pyth_fetch_price_feed: { input: Schemas["PythFetchPriceFeedInput"]; output: Schemas["PythFetchPriceFeedOutput"] };
    /** Call a function without sending anything, and decode the result */
    read_contract: { input: Schemas["ReadContractInput"]; output: Schemas["ReadContractOutput"] };
    /** Make many reads at one block */
    read_many: { input: Schemas["ReadManyInput"]; output: Schemas["ReadManyOutput"] };
    /** Search past tool uses, transactions and notes */
    recall_history: { input: Schemas["RecallHistoryInput"]; output: Schemas["RecallHistoryOutput"] };
    /** Register a contract as a tool, or update a tool */
    register_chaintool: { input: Schemas["RegisterChaintoolInput"]; output: Schemas["RegisterChaintoolOutput"] };
    /** Add a note to the history */
    remember: { input: Schemas["RememberInput"]; output: Schemas["RememberOutput"] };
    /** Tie a transaction hash to a signing link */
    report_handoff: { input: Schemas["ReportHandoffInput"]; output: Schemas["ReportHandoffOutput"] };
    /** List what a contract offers, verified or not, through any proxies */
    resolve_abi: { input: Schemas["ResolveAbiInput"]; output: Schemas["ResolveAbiOutput"] };
    /** Resolve an ENS name or Basename, or find an address's name */
    resolve_name: { input: Schemas["ResolveNameInput"]; output: Schemas["ResolveNameOutput"] };
    /** Withdraw a tool from the registry */
    retire_chaintool: { input: Schemas["RetireChaintoolInput"]; output: Schemas["RetireChaintoolOutput"] };
    /** Simulate a signing link again */
    review_handoff: { input: Schemas["ReviewHandoffInput"]; output: Schemas["ReviewHandoffOutput"] };
    /** Explain a link that asks for a signature */
    review_signature: { input: Schemas["ReviewSignatureInput"]; output: Schemas["ReviewSignatureOutput"] };
    /** Search the registry's tools by words */
    search_chaintools: { input: Schemas["SearchChaintoolsInput"]; output: Schemas["SearchChaintoolsOutput"] };
    /** Sign and send a transaction, within the policy */
    send_tx: { input: Schemas["SendTxInput"]; output: Schemas["SendTxOutput"] };
    /** Show what a call would do, without sending it */
    simulate: { input: Schemas["SimulateInput"]; output: Schemas["SimulateOutput"] };
    /** Follow a transaction or a signing link */
    tx_status: { input: Schemas["TxStatusInput"]; output: Schemas["TxStatusOutput"] };
    /** Call a function of a registry tool */
    use_chaintool: { input: Schemas["UseChaintoolInput"]; output: Schemas["UseChaintoolOutput"] };
    /** Show the wallet's balance of the chain's coin */
    wallet_get_balance: { input: Schemas["WalletGetBalanceInput"]; output: Schemas["WalletGetBalanceOutput"] };
    /** Show the wallet's address, network, balance and limits */
    wallet_get_wallet_details: { input: Schemas["WalletGetWalletDetailsInput"]; output: Schemas["WalletGetWalletDetailsOutput"] };
    /** Transfer the chain's coin */
    wallet_native_transfer: { input: Schemas["WalletNativeTransferInput"]; output: Schemas["WalletNativeTransferOutput"] };
    /** Sign in to a site that the policy lists */
    wallet_sign_message: { input: Schemas["WalletSignMessageInput"]; output: Schemas["WalletSignMessageOutput"] };
    /** Sign a token permit, within the policy */
    wallet_sign_typed_data: { input: Schemas["WalletSignTypedDataInput"]; output: Schemas["WalletSignTypedDataOutput"] };
    /** Unwrap WETH */
    weth_unwrap_eth: { input: Schemas["WethUnwrapEthInput"]; output: Schemas["WethUnwrapEthOutput"] };
    /** Wrap ETH */
    weth_wrap_eth: { input: Schemas["WethWrapEthInput"]; output: Schemas["WethWrapEthOutput"] };
}

export const actionNames: readonly (keyof Actions)[] = [
    "analyze_bytecode",
    "cdp_request_faucet_funds",
    "decode_tx",
    "deploy_registry",
    "draft_chaintool",
    "encode_call",
    "erc20_approve",
    "erc20_get_allowance",
    "erc20_get_balance",
    "erc20_get_erc20_token_address",
    "erc20_transfer",
    "erc4626_deposit",
    "erc4626_get_vault",
    "erc4626_redeem",
    "erc4626_withdraw",
    "erc721_get_balance",
    "erc721_mint",
    "erc721_transfer",
    "explain_request",
    "find_token",
    "get_chaintool_by_index",
    "get_chaintool_categories",
    "get_chaintools_by_category",
    "get_events",
    "list_approvals",
    "list_chains",
    "load_chaintool",
    "prepare_tx",
    "pyth_fetch_price",
    "pyth_fetch_price_feed",
    "read_contract",
    "read_many",
    "recall_history",
    "register_chaintool",
    "remember",
    "report_handoff",
    "resolve_abi",
    "resolve_name",
    "retire_chaintool",
    "review_handoff",
    "review_signature",
    "search_chaintools",
    "send_tx",
    "simulate",
    "tx_status",
    "use_chaintool",
    "wallet_get_balance",
    "wallet_get_wallet_details",
    "wallet_native_transfer",
    "wallet_sign_message",
    "wallet_sign_typed_data",
    "weth_unwrap_eth",
    "weth_wrap_eth"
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
        ApprovalsApproval: {
            amount?: string;
            asset: string;
            /** Format: int64 */
            expires?: number;
            formatted: string;
            kind: string;
            lookAlike?: string;
            owner: string;
            revoke: components["schemas"]["ApprovalsCall"];
            revoked?: boolean;
            silent?: boolean;
            spender: string;
            spenderHasCode?: boolean;
            tokenId?: string;
            unconfirmed?: boolean;
            unlimited?: boolean;
            via?: string;
        };
        ApprovalsCall: {
            address: string;
            args: string[];
            fn: string;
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
        Budget: {
            asset: string;
            left: string;
            perDay: string;
            perTx: string;
            used: string;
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
        CdpRequestFaucetFundsInput: {
            /** @description who gets the funds; the wallet by default */
            address?: string;
            /** @description eth (the default), usdc, eurc or cbbtc */
            assetId?: string;
            chain?: string;
        };
        CdpRequestFaucetFundsOutput: {
            address: string;
            assetId: string;
            explorer?: string;
            hash: string;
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
        CheckedFunction: {
            abitype: string;
            check: string;
            confidence?: string;
            inputs: components["schemas"]["Param"][];
            name?: string;
            note?: string;
            payable?: boolean;
            readOnly: boolean;
            selector?: string;
            signature?: string;
        };
        CheckedTool: {
            abitypes: string[];
            author?: string;
            categories: string[];
            desc: string;
            functions: components["schemas"]["CheckedFunction"][];
            hash: string;
            /** Format: int64 */
            idx: number;
            name: string;
            owner: string;
            problems?: string[];
            registrant?: string;
            retired?: boolean;
            target: string;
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
        Delegation: {
            account?: string;
            chainId: string;
            target: string;
        };
        DeployRegistryInput: {
            /** @description addresses that alone may register; anyone by default */
            allow?: string[];
            chain?: string;
            /** @description full */
            detail?: string;
            from?: string;
            /** @description for a signing wallet: new for each write, the same on a retry */
            idempotencyKey?: string;
        };
        DeployRegistryOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
        };
        Draft: {
            abitypes: string[];
            categories: string[];
            desc: string;
            name: string;
            notes?: string[];
            target: string;
        };
        DraftChaintoolInput: {
            /** @description human-readable function signatures */
            abitypes?: string[];
            categories?: string[];
            chain?: string;
            /** @description what the tool is for */
            desc?: string;
            name?: string;
            /** @description the contract that the tool calls */
            target: string;
        };
        DraftChaintoolOutput: {
            abitypes: string[];
            categories: string[];
            desc: string;
            name: string;
            notes?: string[];
            target: string;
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
        Erc20ApproveInput: {
            /** @description with the token's unit: "1.5 USDC" or "1500000 base units"; "0" revokes */
            amount: string;
            chain?: string;
            /** @description full */
            detail?: string;
            /** @description the user's address, if the wallet has none */
            from?: string;
            /** @description for a signing wallet: unique for each request, the same for its retries */
            idempotencyKey?: string;
            spenderAddress: string;
            /** @description address, or a listed token's symbol */
            tokenAddress: string;
        };
        Erc20ApproveOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
        };
        Erc20GetAllowanceInput: {
            /** @description the owner; the wallet by default */
            address?: string;
            chain?: string;
            spenderAddress: string;
            /** @description address, or a listed token's symbol */
            tokenAddress: string;
        };
        Erc20GetAllowanceOutput: {
            amount: string;
            asset: string;
            formatted: string;
            lookAlike?: string;
            owner: string;
            spender: string;
            unlimited: boolean;
        };
        Erc20GetBalanceInput: {
            /** @description the holder; the wallet by default */
            address?: string;
            chain?: string;
            /** @description address, or a listed token's symbol */
            tokenAddress: string;
        };
        Erc20GetBalanceOutput: {
            amount: string;
            asset: string;
            formatted: string;
            holder: string;
            lookAlike?: string;
        };
        Erc20GetErc20TokenAddressInput: {
            chain?: string;
            symbol: string;
        };
        Erc20GetErc20TokenAddressOutput: {
            /** Format: int32 */
            decimals: number;
            symbol: string;
            tokenAddress: string;
        };
        Erc20TransferInput: {
            /** @description with the token's unit: "1.5 USDC" or "1500000 base units" */
            amount: string;
            chain?: string;
            destinationAddress: string;
            /** @description full */
            detail?: string;
            /** @description the user's address, if the wallet has none */
            from?: string;
            /** @description for a signing wallet: unique for each request, the same for its retries */
            idempotencyKey?: string;
            /** @description address, or a listed token's symbol */
            tokenAddress: string;
        };
        Erc20TransferOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
        };
        Erc4626DepositInput: {
            /** @description in the unit of the vault's asset, not of its shares: "100 USDC" */
            assets: string;
            chain?: string;
            /** @description full */
            detail?: string;
            /** @description the user's address, if the wallet has none */
            from?: string;
            /** @description for a signing wallet: unique for each request, the same for its retries */
            idempotencyKey?: string;
            /** @description the sender by default */
            receiver?: string;
            vaultAddress: string;
        };
        Erc4626DepositOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
        };
        Erc4626GetVaultInput: {
            /** @description whose position; the wallet's by default */
            address?: string;
            chain?: string;
            vaultAddress: string;
        };
        Erc4626GetVaultOutput: {
            position?: components["schemas"]["Position"];
            totalAssets: components["schemas"]["Quantity"];
            totalShares: components["schemas"]["Quantity"];
        };
        Erc4626RedeemInput: {
            chain?: string;
            /** @description full */
            detail?: string;
            /** @description the user's address, if the wallet has none */
            from?: string;
            /** @description for a signing wallet: unique for each request, the same for its retries */
            idempotencyKey?: string;
            /** @description the sender by default */
            receiver?: string;
            /** @description in the unit of the vault's own token: "5 vUSDC" or "5000 base units" */
            shares: string;
            vaultAddress: string;
        };
        Erc4626RedeemOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
        };
        Erc4626WithdrawInput: {
            /** @description in the unit of the vault's asset, not of its shares: "100 USDC" */
            assets: string;
            chain?: string;
            /** @description full */
            detail?: string;
            /** @description the user's address, if the wallet has none */
            from?: string;
            /** @description for a signing wallet: unique for each request, the same for its retries */
            idempotencyKey?: string;
            /** @description the sender by default */
            receiver?: string;
            vaultAddress: string;
        };
        Erc4626WithdrawOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
        };
        Erc721GetBalanceInput: {
            /** @description the holder; the wallet by default */
            address?: string;
            chain?: string;
            contractAddress: string;
        };
        Erc721GetBalanceOutput: {
            amount: string;
            asset: string;
            holder: string;
        };
        Erc721MintInput: {
            chain?: string;
            contractAddress: string;
            destination: string;
            /** @description full */
            detail?: string;
            /** @description the user's address, if the wallet has none */
            from?: string;
            /** @description for a signing wallet: unique for each request, the same for its retries */
            idempotencyKey?: string;
            /** @description only where the minter chooses the id */
            tokenId?: string;
            /** @description the price, with its unit: "0.01 ETH" */
            value?: string;
        };
        Erc721MintOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
        };
        Erc721TransferInput: {
            chain?: string;
            contractAddress: string;
            destination: string;
            /** @description full */
            detail?: string;
            /** @description the user's address, if the wallet has none */
            from?: string;
            /** @description the token's owner, if that is not the sender */
            fromAddress?: string;
            /** @description for a signing wallet: unique for each request, the same for its retries */
            idempotencyKey?: string;
            tokenId: string;
        };
        Erc721TransferOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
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
        ExplainRequestInput: {
            calldata?: string;
            chain?: string;
            /** @description full */
            detail?: string;
            /** @description the signer */
            from?: string;
            rawTx?: string;
            revertData?: string;
            to?: string;
            /** @description EIP-712 JSON */
            typedData?: string;
            value?: string;
        };
        ExplainRequestOutput: {
            approvals?: components["schemas"]["Approval"][];
            call?: components["schemas"]["InspectCall"];
            humanSummary: string;
            kind: string;
            omitted?: string[];
            revert?: components["schemas"]["Revert"];
            risks: components["schemas"]["Risk"][];
            simulation?: components["schemas"]["Report"];
            transaction?: components["schemas"]["Transaction"];
            typedData?: components["schemas"]["Message"];
            unknown: string[];
        };
        Explanation: {
            approvals?: components["schemas"]["Approval"][];
            call?: components["schemas"]["InspectCall"];
            humanSummary: string;
            kind: string;
            omitted?: string[];
            revert?: components["schemas"]["Revert"];
            risks: components["schemas"]["Risk"][];
            simulation?: components["schemas"]["Report"];
            transaction?: components["schemas"]["Transaction"];
            typedData?: components["schemas"]["Message"];
            unknown: string[];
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
        GetChaintoolByIndexInput: {
            chain?: string;
            toolIndex: number;
        };
        GetChaintoolByIndexOutput: {
            notice: string;
            registry: components["schemas"]["Info"];
            tool: components["schemas"]["CheckedTool"];
        };
        GetChaintoolCategoriesInput: {
            chain?: string;
            limit?: number;
            offset?: number;
        };
        GetChaintoolCategoriesOutput: {
            categories: string[];
            counts: {
                [key: string]: number;
            };
            notice: string;
            omitted?: string[];
            registry: components["schemas"]["Info"];
        };
        GetChaintoolsByCategoryInput: {
            /** @description none, or "all", lists every tool */
            categories?: string[];
            chain?: string;
            /** @description also compare the abitypes with each target's code; slower */
            check?: boolean;
            limit?: number;
            offset?: number;
        };
        GetChaintoolsByCategoryOutput: {
            notice: string;
            omitted?: string[];
            registry: components["schemas"]["Info"];
            tools: components["schemas"]["Tool"][];
            /** Format: int64 */
            total: number;
        };
        GetEventsInput: {
            address: string;
            /** @description indexed name=value */
            args?: string[];
            chain?: string;
            cursor?: string;
            /** @description full */
            detail?: string;
            /** @description name or signature */
            event?: string;
            /** @description omit for newest first */
            fromBlock?: string;
            /** @description at most 200 */
            limit?: number;
            toBlock?: string;
        };
        GetEventsOutput: {
            cursor?: string;
            events: components["schemas"]["InspectEvent"][];
            /** Format: int64 */
            fromBlock: number;
            note?: string;
            order: string;
            /** Format: int64 */
            toBlock: number;
        };
        Handoff: {
            abiNinja?: string;
            erc681?: string;
            expires: string;
            note?: string;
            omitted?: string[];
            request?: components["schemas"]["WalletRequest"];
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
        Info: {
            address: string;
            /** Format: int64 */
            chainId: number;
            /** Format: int64 */
            hidden?: number;
            interface: string;
            /** Format: int64 */
            retired?: number;
            /** Format: int64 */
            tools: number;
            /** Format: int64 */
            unreadable?: number;
        };
        InspectCall: {
            args?: components["schemas"]["Value"][];
            calls?: components["schemas"]["InspectCall"][];
            confidence?: string;
            delegatecall?: boolean;
            extra?: string;
            function?: string;
            mayFail?: boolean;
            reason?: string;
            scheduled?: boolean;
            signature?: string;
            success?: boolean;
            to?: string;
            value?: string;
        };
        InspectEvent: {
            args: components["schemas"]["Value"][];
            /** Format: int64 */
            block: number;
            confidence?: string;
            data?: string;
            /** Format: int64 */
            logIndex: number;
            name?: string;
            signature?: string;
            topics?: string[];
            txHash: string;
        };
        ListApprovalsInput: {
            /** @description the owner; the wallet by default */
            address?: string;
            chain?: string;
            /** @description from the last reply, to search on */
            cursor?: string;
            /** @description search forward from here; by default, back from the latest */
            fromBlock?: string;
            /** @description only this token or collection */
            tokenAddress?: string;
        };
        ListApprovalsOutput: {
            approvals: components["schemas"]["ApprovalsApproval"][];
            /** Format: int64 */
            block: number;
            complete: boolean;
            cursor?: string;
            /** Format: int64 */
            fromBlock: number;
            note: string;
            owner: string;
            /** Format: int64 */
            toBlock: number;
        };
        ListChainsInput: Record<string, never>;
        ListChainsOutput: {
            chains: components["schemas"]["ChainInfo"][];
            default?: string;
        };
        LoadChaintoolInput: {
            chain?: string;
            /** @description names to load; all by default */
            functions?: string[];
            /** @description from get_chaintool_by_index, to load only that version */
            hash?: string;
            toolIndex: number;
        };
        LoadChaintoolOutput: {
            actions: components["schemas"]["LoadedAction"][];
            hash: string;
            notice: string;
            skipped?: string[];
            tool: components["schemas"]["Tool"];
        };
        LoadedAction: {
            function: string;
            name: string;
            warning?: string;
        };
        Message: {
            digest: string;
            domain: components["schemas"]["Value"][];
            message: components["schemas"]["Value"][];
            primaryType: string;
            standard: string;
            unsigned?: string[];
        };
        Network: {
            chainId?: string;
            networkId?: string;
            protocolFamily: string;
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
        Position: {
            holder: string;
            shares: components["schemas"]["Quantity"];
            value?: components["schemas"]["Quantity"];
            withdrawable?: components["schemas"]["Quantity"];
        };
        PrepareTxInput: {
            /** @description contract, or recipient of plain value */
            address: string;
            /** @description tuples and arrays as JSON text */
            args?: string[];
            /** @description calls to send first, such as fix.before */
            before?: {
                args?: string[];
                calldata?: string;
                fn?: string;
                to: string;
                value?: string;
            }[];
            /** @description instead of fn and args */
            calldata?: string;
            chain?: string;
            /** @description full */
            detail?: string;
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
            /** @description name, selector or whole signature */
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
            omitted?: string[];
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
        PythFetchPriceFeedInput: {
            /** @description crypto (the default), equity, fx or metal */
            assetType?: string;
            /** @description USD by default */
            quoteCurrency?: string;
            tokenSymbol: string;
        };
        PythFetchPriceFeedOutput: {
            feedType: string;
            others?: {
                [key: string]: string;
            };
            priceFeedID: string;
            quoteCurrency: string;
            tokenSymbol: string;
        };
        PythFetchPriceInput: {
            /** @description from pyth_fetch_price_feed */
            priceFeedID: string;
        };
        PythFetchPriceOutput: {
            confidence?: string;
            price: string;
            priceFeedID: string;
            publishTime?: string;
            stale: boolean;
        };
        Quantity: {
            amount: string;
            asset: string;
            formatted: string;
            lookAlike?: string;
        };
        ReadContractInput: {
            address: string;
            /** @description tuples and arrays as JSON text */
            args?: string[];
            /** @description number or tag */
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
            /** @description address, name or token symbol */
            contract?: string;
            /** @description where to look up that name or symbol */
            contractChain?: string;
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
            conversions?: components["schemas"]["Conversion"][];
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
            from?: string;
            function?: string;
            hash?: string;
            id: string;
            kind: string;
            link?: string;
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
        RegisterChaintoolInput: {
            /** @description human-readable function signatures */
            abitypes?: string[];
            categories?: string[];
            chain?: string;
            /** @description what the tool is for */
            desc?: string;
            /** @description full */
            detail?: string;
            from?: string;
            /** @description for a signing wallet: new for each write, the same on a retry */
            idempotencyKey?: string;
            name?: string;
            /** @description who may update and retire the tool; the sender by default */
            owner?: string;
            /** @description the contract that the tool calls */
            target: string;
            /** @description update this tool, keeping what is left out */
            toolIndex?: number;
        };
        RegisterChaintoolOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            entry: components["schemas"]["Draft"];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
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
            /** @description name or id, such as base or 8453 */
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
        RetireChaintoolInput: {
            chain?: string;
            /** @description full */
            detail?: string;
            from?: string;
            /** @description for a signing wallet: new for each write, the same on a retry */
            idempotencyKey?: string;
            toolIndex: number;
        };
        RetireChaintoolOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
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
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            risks: components["schemas"]["Risk"][];
            sent: string[];
            simulation: components["schemas"]["Report"];
            unsignedTx: components["schemas"]["UnsignedTx"];
            used: boolean;
        };
        ReviewSignatureInput: {
            /** @description a signing link, or the part after its # */
            handoff: string;
        };
        ReviewSignatureOutput: {
            chain?: components["schemas"]["ChainInfo"];
            expired: boolean;
            expires: string;
            explanation: components["schemas"]["Explanation"];
            from: string;
            lines?: string[];
            request?: components["schemas"]["WalletRequest"];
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
        SearchChaintoolsInput: {
            categories?: string[];
            chain?: string;
            /** @description also compare the abitypes with each target's code; slower */
            check?: boolean;
            limit?: number;
            offset?: number;
            /** @description a few words, or a target's address */
            query: string;
        };
        SearchChaintoolsOutput: {
            notice: string;
            omitted?: string[];
            registry: components["schemas"]["Info"];
            tools: components["schemas"]["Tool"][];
            /** Format: int64 */
            total: number;
        };
        SendTxInput: {
            /** @description contract, or recipient of plain value */
            address: string;
            /** @description tuples and arrays as JSON text */
            args?: string[];
            /** @description calls to send first, such as fix.before */
            before?: {
                args?: string[];
                calldata?: string;
                fn?: string;
                to: string;
                value?: string;
            }[];
            /** @description instead of fn and args */
            calldata?: string;
            chain?: string;
            /** @description full */
            detail?: string;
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
            /** @description name, selector or whole signature */
            fn?: string;
            /** @description unique to this payment, the same on a retry */
            idempotencyKey: string;
            /** @description wei, or "0.1 ether" */
            value?: string;
        };
        SendTxOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
        };
        SimulateInput: {
            /** @description tuples and arrays as JSON text */
            args?: string[];
            /** @description calls to run first */
            before?: {
                args?: string[];
                calldata?: string;
                fn?: string;
                to: string;
                value?: string;
            }[];
            /** @description run right after this block */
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
            /** @description contract or recipient; omit to deploy calldata */
            to?: string;
            /** @description wei, or "0.1 ether" */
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
        Tool: {
            abitypes: string[];
            author?: string;
            categories: string[];
            desc: string;
            /** Format: int64 */
            idx: number;
            name: string;
            owner: string;
            problems?: string[];
            registrant?: string;
            retired?: boolean;
            target: string;
        };
        Transaction: {
            chainId?: string;
            delegations?: components["schemas"]["Delegation"][];
            from?: string;
            gas: string;
            hash?: string;
            maxFee: string;
            nonce: string;
            signed: boolean;
            /** Format: int32 */
            type: number;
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
        UseChaintoolInput: {
            /** @description as the tool lists it */
            abitype: string;
            /** @description a reply's fix.before */
            before?: {
                args?: string[];
                calldata?: string;
                fn?: string;
                to: string;
                value?: string;
            }[];
            chain?: string;
            /** @description full */
            detail?: string;
            /** @description a write's intent; any other loss or approval stops it */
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
            from?: string;
            /** @description for a signing wallet: new for each write, the same on a retry */
            idempotencyKey?: string;
            target: string;
            /** @description amounts in base units, or as "1.5 USDC"; arrays and tuples as JSON */
            toolArgs?: string[];
            /** @description if several tools list it */
            toolIndex?: number;
            /** @description with its unit: "0.1 ether" */
            value?: string;
        };
        UseChaintoolOutput: {
            before?: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            function: string;
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary?: string;
            notes?: string[];
            ok?: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks?: components["schemas"]["Risk"][];
            simulation?: components["schemas"]["Report"];
            status?: string;
            /** Format: int64 */
            toolIndex: number;
            unsignedTx?: components["schemas"]["UnsignedTx"];
            values?: components["schemas"]["Value"][];
            warning?: string;
        };
        Value: {
            formatted?: string;
            name: string;
            type: string;
            value: unknown;
        };
        WalletGetBalanceInput: {
            chain?: string;
        };
        WalletGetBalanceOutput: {
            address: string;
            balance: string;
            formatted: string;
        };
        WalletGetWalletDetailsInput: {
            chain?: string;
        };
        WalletGetWalletDetailsOutput: {
            address: string;
            allowed?: string[];
            balance: string;
            formatted: string;
            limits?: components["schemas"]["Budget"][];
            network: components["schemas"]["Network"];
            provider: string;
            recipients?: string[];
            signs: boolean;
        };
        WalletNativeTransferInput: {
            chain?: string;
            /** @description the user's address; not for a wallet that signs */
            from?: string;
            /** @description needed by a wallet that signs: unique to this payment, the same on a retry */
            idempotencyKey?: string;
            to: string;
            /** @description amount with its unit, as in "0.1 ETH" */
            value: string;
        };
        WalletNativeTransferOutput: {
            explorer?: string;
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks?: components["schemas"]["Risk"][];
            status?: string;
        };
        WalletRequest: {
            method: string;
            params: unknown[];
        };
        WalletSignMessageInput: {
            /** @description unique to this signature, the same on a retry */
            idempotencyKey: string;
            /** @description the whole EIP-4361 text */
            message: string;
        };
        WalletSignMessageOutput: {
            digest: string;
            humanSummary: string;
            repeated?: boolean;
            signature: string;
            signer: string;
        };
        WalletSignTypedDataInput: {
            chain?: string;
            /** @description unique to this signature, the same on a retry */
            idempotencyKey: string;
            /** @description EIP-712 JSON: domain, types, primaryType, message */
            typedData: string;
        };
        WalletSignTypedDataOutput: {
            digest: string;
            humanSummary: string;
            repeated?: boolean;
            signature: string;
            signer: string;
        };
        WethUnwrapEthInput: {
            /** @description with its unit: "0.1 WETH" */
            amountToUnwrap: string;
            chain?: string;
            /** @description full */
            detail?: string;
            /** @description the user's address, if the wallet has none */
            from?: string;
            /** @description for a signing wallet: unique for each request, the same for its retries */
            idempotencyKey?: string;
            /** @description only on a chain with no listed wrapped coin */
            wethAddress?: string;
        };
        WethUnwrapEthOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
        };
        WethWrapEthInput: {
            /** @description with its unit: "0.1 ETH" */
            amountToWrap: string;
            chain?: string;
            /** @description full */
            detail?: string;
            /** @description the user's address, if the wallet has none */
            from?: string;
            /** @description for a signing wallet: unique for each request, the same for its retries */
            idempotencyKey?: string;
            /** @description only on a chain with no listed wrapped coin */
            wethAddress?: string;
        };
        WethWrapEthOutput: {
            before: components["schemas"]["UnsignedTx"][];
            beforeHashes?: string[];
            conversions?: components["schemas"]["Conversion"][];
            explorer?: string;
            fix?: components["schemas"]["Fix"];
            handoff?: components["schemas"]["Handoff"];
            hash?: string;
            humanSummary: string;
            ok: boolean;
            omitted?: string[];
            refusal?: components["schemas"]["Refusal"];
            repeated?: boolean;
            risks: components["schemas"]["Risk"][];
            simulation: components["schemas"]["Report"];
            status?: string;
            unsignedTx: components["schemas"]["UnsignedTx"];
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
