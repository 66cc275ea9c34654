# Apart from tacet_store, because OpenSSL's EVP layer takes longer to start than the hook takes to run.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tacet_proof STATIC ${sources})
target_link_libraries(tacet_proof PUBLIC tacet_store OpenSSL::Crypto Threads::Threads)
