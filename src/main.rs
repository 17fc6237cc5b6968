fn main(){chomp_tablebase::tmp()}
