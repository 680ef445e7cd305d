// A copy is sized by its destination, and reads past a shorter source.

#[tp_macros::trace_system]
pub mod refused {
    #[event]
    fn demo_longer(key: &[u8; 8]) {
        let key: [u8; 16] = key; //~ unbounded
        Entry { key }
    }
}

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[event]
    fn demo_padded(key: &[u8; 8]) { Entry { key: key.to_array::<16>() } }
    //+ memcpy_and_pad(__entry->key, sizeof(__entry->key), key, 8, 0);
}
