// The names of an enum reach user space, which cannot resolve them.

// Accepted:
#[tp_macros::trace_system]
pub mod accepted {
    #[view(prefix = "DMA_")]
    enum dma_data_direction { BIDIRECTIONAL, TO_DEVICE }

    #[view(defines, prefix = "O_")]
    enum open_mode { RDONLY, WRONLY }

    #[event]
    fn demo_map(direction: dma_data_direction, mode: open_mode) {}
    //+ TRACE_DEFINE_ENUM(DMA_TO_DEVICE);
    //+ { 1, "WRONLY" }
    //- { O_WRONLY,
}
